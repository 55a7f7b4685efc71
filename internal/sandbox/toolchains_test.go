package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestToolchains(t *testing.T) {
	for _, c := range []struct{ name, files, path, roots, bins string }{
		{"pyenv", ".pyenv/shims/python3 .pyenv/.git/HEAD .local/lib/python3.12/x", ".pyenv/shims", ".local/lib/python3.12 .pyenv", ".pyenv/shims"},
		{"nvm", ".nvm/versions/node/v22/bin/node .nvm/versions/node/v22/lib/x", ".nvm/versions/node/v22/bin", ".nvm/versions/node/v22", ".nvm/versions/node/v22/bin"},
		{"go", "sdk/go1/bin/go sdk/go1/pkg/x go/pkg/mod/x go/src/private/x", "sdk/go1/bin", "go/pkg/mod sdk/go1", "sdk/go1/bin"},
		{"rustup", ".cargo/bin/cargo .cargo/registry/x .cargo/config.toml .rustup/x", ".cargo/bin", ".cargo/bin .cargo/registry .rustup", ".cargo/bin"},
		{"conda", "conda/bin/conda conda/lib/x conda/envs/a/bin/python conda/envs/a/lib/x", "conda/envs/a/bin conda/bin", "conda", "conda/envs/a/bin conda/bin"},
		{"one program among personal scripts", ".local/bin/uv .local/bin/backup .local/lib/x", ".local/bin", ".local/bin/uv", ".local/bin"},
		{"a link among personal scripts", "kit/bin/node kit/lib/x bin/node>../kit/bin/node", "bin", "kit", "kit/bin"},
		{"never the home folder", "bin/node lib/x", "bin", "bin/node", "bin"},
		{"never a project", "app/bin/node app/lib/x app/.git/HEAD", "app/bin", "app/bin/node", "app/bin"},
		{"never a hidden folder", ".ssh/bin/node .ssh/lib/x", ".ssh/bin", "", ".ssh/bin"},
		{"no toolchain", "scripts/bin/deploy scripts/lib/x", "scripts/bin missing", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, name := range []string{"GOMODCACHE", "GOPATH", "RUSTUP_HOME"} {
				t.Setenv(name, "")
			}
			home := resolve(t.TempDir())
			install(t, home, c.files)
			roots, bins := Toolchains(home, ".::"+home+"/"+strings.ReplaceAll(c.path, " ", ":"+home+"/"))
			short := func(names []string) string { return strings.ReplaceAll(strings.Join(names, " "), home+"/", "") }
			if short(roots) != c.roots || short(bins) != c.bins {
				t.Errorf("got roots %q and bins %q, want %q and %q", short(roots), short(bins), c.roots, c.bins)
			}
		})
	}
}

// install makes programs, and links written as name>target.
func install(t *testing.T, home, files string) {
	for file := range strings.FieldsSeq(files) {
		name, target, isLink := strings.Cut(file, ">")
		name = filepath.Join(home, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, nil, 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
