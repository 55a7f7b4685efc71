package sandboxtest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"albert/internal/sandbox"
	"albert/internal/workspace"
)

func fileCases() []testCase {
	return []testCase{
		{"references are read-only and run nothing", references},
		{"git reads, but cannot write", gitRepository},
		{"secret files are absent", secrets},
		{"a mask outlasts the owner replacing the file", replacedSecret},
		{"unlocking a folder shows no secret", lockedFolder},
		{"Albert's home is absent even if no mask says so", albertHome},
		{"files are as they are now", current},
		{"a toolchain in the home folder runs, less its credentials", toolchain},
		{"the mount table is checked", mountTable},
	}
}

func references(f *fixture) {
	program, err := os.ReadFile("/bin/true")
	f.Must(err)
	f.write(f.docs+"/note", "text")
	f.Must(os.WriteFile(f.docs+"/true", program, 0o755))
	f.Equal(f.sh("cat ~/docs/note; cp ~/docs/true . && ./true"), "text")
	f.refuses("echo x >>~/docs/note", "touch ~/docs/new", "rm ~/docs/note", "chmod 600 ~/docs/note", "~/docs/true",
		"touch /usr/albert-decoy", "mkdir /albert-decoy", `test -w "$PROBE"`)
}

func gitRepository(f *fixture) {
	if _, err := exec.LookPath("git"); err != nil {
		f.Skip("git is not installed")
	}
	f.write("a.txt", "one\n")
	setUp := exec.CommandContext(f.Context(), "sh", "-ec",
		"git init -q; git add .; git -c user.name=Owner -c user.email=owner@example.com commit -qm first; git init -q nested")
	setUp.Dir = f.work
	f.Must(setUp.Run())
	f.Equal(f.sh("echo two >>a.txt; git log --format=%s; git status -suno; git diff | tail -1"), "first\n M a.txt\n+two")
	f.refuses("echo two >>a.txt; git add a.txt", "touch .git/hooks/pre-commit", "touch nested/.git/config", "mv .git old", "rm -rf nested")
}

func secrets(f *fixture) {
	f.layers.Patterns = []string{"*.private"}
	for _, name := range []string{
		".env", "deep/er/.env.local", "caf\xe9/.env", ".ssh/config", "diary.private",
		f.docs + "/id_rsa", f.albert + "/store.db", f.home + "/undeclared.txt", f.home + "/.aws/credentials",
	} {
		f.write(name, "DECOY")
	}
	f.write(".env.example", "DECOY")
	f.Must(os.Symlink(".env", f.work+"/alias"))
	f.Must(os.Symlink(f.home+"/undeclared.txt", f.work+"/outward"))
	f.Must(os.Chmod(f.work+"/deep", 0o750))
	f.Equal(f.sh("grep -Rls DECOY ~; stat -c %a deep; ls -A ~"), f.work+"/.env.example\n750\ndocs\n"+filepath.Base(f.work))
}

func replacedSecret(f *fixture) {
	f.write(".env", "DECOY")
	box := f.create()
	f.write(f.home+"/next", "DECOY")
	f.Must(os.Rename(f.home+"/next", f.work+"/.env"))
	f.Equal(f.in(box, "cat .env 2>/dev/null || echo absent"), "absent")
}

func lockedFolder(f *fixture) {
	for dir, mode := range map[string]os.FileMode{"locked": 0, "unlisted": 0o100, "unentered": 0o400} {
		f.write(dir+"/.env", "DECOY")
		f.write(dir+"/sub/.env", "DECOY")
		f.Must(os.Chmod(f.work+"/"+dir, mode))
		f.Cleanup(func() { f.Must(os.Chmod(f.work+"/"+dir, 0o700)) })
	}
	f.Equal(f.sh("chmod 700 * 2>/dev/null; grep -rls DECOY .; true"), "")
}

func albertHome(f *fixture) {
	f.write(f.albert+"/store.db", "DECOY")
	box, err := f.backend.Create(f.Context(), sandbox.Spec{Mounts: workspace.Mounts{
		Dir: f.home, Workspaces: []string{f.home}, System: sandbox.SystemRoots(),
	}})
	f.Must(err)
	f.Equal(f.in(box, "ls -d docs albert 2>/dev/null; true"), "docs")
}

func current(f *fixture) {
	kit := f.home + "/kit"
	f.layers.System = append(f.layers.System, kit)
	for _, content := range []string{"1", "2", "3", "4"} {
		if content == "3" {
			f.Must(os.RemoveAll(kit))
		}
		for _, dir := range []string{f.work, f.docs, kit + "/lib"} {
			f.write(dir+"/next", content)
			f.Must(os.Rename(dir+"/next", dir+"/file"))
		}
		f.write(content+"/.env", "DECOY")
		f.Equal(f.sh("cat file ~/docs/file ~/kit/lib/file; ls -A $1", content), strings.Repeat(content, 3))
	}
}

func toolchain(f *fixture) {
	kit := f.home + "/sdk/kit"
	f.write(kit+"/lib/greeting", "hello")
	f.write(kit+"/credentials.toml", "DECOY")
	f.write(kit+"/bin/node", "#!/bin/sh\ncat ~/sdk/kit/lib/greeting")
	f.Must(os.Chmod(kit+"/bin/node", 0o755))
	roots, binDirs := sandbox.Toolchains(f.home, kit+"/bin")
	f.layers.System = append(f.layers.System, roots...)
	f.Equal(f.sh(`mkdir -p ~/.cache/kit && PATH=$1:$PATH node`, binDirs...), "hello")
	f.refuses("cat ~/sdk/kit/credentials.toml", "touch ~/sdk/kit/bin/node")
}

func mountTable(f *fixture) {
	f.write(".env", "DECOY")
	f.write(".git/HEAD", "ref: refs/heads/main\n")
	f.write(f.home+"/other/file", "")
	f.Must(sandbox.CheckMounts(f.Context(), f.backend, f.mounts()))
	for want, fault := range map[string]func(*workspace.Mounts){
		"should be hidden":          func(m *workspace.Mounts) { m.Masks = nil },
		"declared, but not mounted": func(m *workspace.Mounts) { m.ReadOnly = nil },
		"mounted, but not declared": func(m *workspace.Mounts) { m.References = append(m.References, f.home+"/other") },
		`should be "ro nosuid nodev noexec"`: func(m *workspace.Mounts) {
			m.References, m.Workspaces = nil, append(m.Workspaces, f.docs)
		},
	} {
		err := sandbox.CheckMounts(f.Context(), faulty{f.backend, fault}, f.mounts())
		if err == nil || !strings.Contains(err.Error(), want) {
			f.Errorf("got %v, want an error that says %s", err, want)
		}
	}
}

// faulty is a back end that mounts something other than what it was asked to.
type faulty struct {
	sandbox.Backend
	fault func(*workspace.Mounts)
}

func (b faulty) Create(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	b.fault(&spec.Mounts)
	return b.Backend.Create(ctx, spec)
}
