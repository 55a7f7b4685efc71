package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/layer"
)

// Toolchains finds the language toolchains on a PATH. It returns what a sandbox
// must show, besides the system, for them to work, and the folders to put on its
// PATH. Other folders on the PATH, such as one of personal scripts, stay out.
func Toolchains(userHome, pathVariable string) (roots, binDirs []string) {
	f := finder{home: resolve(userHome)}
	for _, dir := range filepath.SplitList(pathVariable) {
		if dir = resolve(dir); dir != "" {
			f.search(dir)
		}
	}
	slices.Sort(f.roots)
	for _, root := range f.roots {
		if !layer.WithinAny(root, roots) {
			roots = append(roots, root)
		}
	}
	return roots, f.binDirs
}

type finder struct {
	home           string
	roots, binDirs []string
}

func (f *finder) search(dir string) {
	if layer.WithinAny(dir, layer.SystemPaths()) {
		f.addBin(dir)
	}
	for name := range strings.FieldsSeq("python3 python conda uv node bun deno go cargo ruby java") {
		program := filepath.Join(dir, name)
		target := resolve(program)
		if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		if root := f.installation(dir); root != "" {
			f.addRoot(root)
			f.addBin(dir)
		} else if !layer.WithinAny(dir, layer.SystemPaths()) {
			f.addBin(filepath.Dir(target))
		}
		if root := f.installation(filepath.Dir(target)); root != "" {
			f.addRoot(root)
		} else {
			f.addRoot(target)
		}
		for _, root := range f.libraries(name) {
			f.addRoot(root)
		}
	}
}

// installation returns the folder of the toolchain that dir belongs to, or ""
// if dir is a project's, or is shared with other things as ~/.local/bin is.
func (f *finder) installation(dir string) string {
	parent := filepath.Dir(dir)
	holds := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return resolve(filepath.Join(parent, name)) != "" })
	}
	switch name := filepath.Base(dir); {
	case parent == filepath.Join(f.home, ".local") || layer.CheckFolder(parent, f.home, "") != nil:
		return ""
	case name == "shims", filepath.Base(parent) == ".volta":
		return parent
	case name != "bin" || holds(".git", "pyvenv.cfg"):
		return ""
	case strings.HasSuffix(parent, "cargo"):
		return dir // its settings can hold tokens
	case holds("lib", "libexec", "pkg"):
		return parent
	default:
		return ""
	}
}

// libraries lists where a program keeps packages outside its own folder.
func (f *finder) libraries(program string) []string {
	switch program {
	case "go":
		roots := []string{os.Getenv("GOMODCACHE")}
		for _, gopath := range append(filepath.SplitList(os.Getenv("GOPATH")), filepath.Join(f.home, "go")) {
			roots = append(roots, filepath.Join(gopath, "pkg", "mod"))
		}
		if at := slices.IndexFunc(roots, func(root string) bool { return resolve(root) != "" }); at >= 0 {
			return roots[at : at+1]
		}
	case "cargo":
		return []string{os.Getenv("RUSTUP_HOME"), filepath.Join(f.home, ".rustup"), filepath.Join(f.home, ".cargo", "registry")}
	case "python3":
		sites, _ := filepath.Glob(filepath.Join(f.home, ".local", "lib", "python3*")) // no match is no site
		return sites
	}
	return nil
}

func (f *finder) addRoot(root string) {
	if root = resolve(root); root != "" && layer.CheckFolder(root, f.home, "") == nil {
		f.roots = append(f.roots, root)
	}
}

func (f *finder) addBin(dir string) {
	if !slices.Contains(f.binDirs, dir) {
		f.binDirs = append(f.binDirs, dir)
	}
}

// resolve returns "" unless name is absolute and exists.
func resolve(name string) string {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil || !filepath.IsAbs(name) {
		return ""
	}
	return resolved
}
