package workspace

import (
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
)

// headBytes is how much of a large file is read before deciding on the rest.
const headBytes = 64 << 10

// File is a regular file that a walk found and that is not masked.
type File struct {
	name   string
	linked func() linkedSecrets
}

// Name is the file's absolute path.
func (f File) Name() string { return f.name }

// Read returns the content, in buffer if it fits, with the guards of View.Open.
// Of a large file it returns only the head, unless wanted accepts that head.
func (f File) Read(buffer []byte, limit int64, wanted func(head []byte) bool) ([]byte, error) {
	fd, stat, err := openPlain(f.name)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	if hasOtherNames(&stat) && f.linked().closes(inodeOf(&stat), false) {
		return nil, ErrHidden
	}
	if stat.Size > headBytes {
		if buffer, err = readAll(fd, headBytes, headBytes, buffer); err != nil || !wanted(buffer) {
			return buffer, err
		}
	}
	return readAll(fd, stat.Size, limit, buffer)
}

// Walk yields the regular files at or below root, in order of name. It follows
// no link, and skips what is masked, each .git, and what git ignores, unless
// root itself is ignored.
func (v *View) Walk(root layer.Path) (iter.Seq[File], error) {
	opened, err := v.Open(root)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	return func(yield func(File) bool) {
		w := walk{layers: v.layers.Under(root.Name), git: v.tree.git, linked: sync.OnceValue(v.linkedSecrets), yield: yield}
		switch {
		case w.layers.Masks(root.Name):
		case !info.IsDir():
			yield(File{root.Name, w.linked})
		default:
			scope := w.git.scopeOf(root.Name)
			if scope.excluded {
				scope = ignoreScope{}
			}
			w.folder(root.Name, scope, true)
		}
	}, nil
}

type walk struct {
	layers layer.Map
	git    *gitCache
	linked func() linkedSecrets
	yield  func(File) bool
}

// folder reports whether to go on. Unless dir is the root, scope lacks its own rules.
func (w *walk) folder(dir string, scope ignoreScope, isRoot bool) bool {
	entries, _ := readDir(dir) // a folder that cannot be listed has nothing to find
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	switch {
	case isRoot:
	case hasEntry(entries, ".git"):
		scope = w.git.scopeOf(dir)
	case hasEntry(entries, ".gitignore"):
		scope = w.git.withRulesOf(scope, dir)
	}
	for _, entry := range entries {
		name := join(dir, entry.Name())
		if layer.InGit(entry.Name()) || w.layers.Masks(name) || scope.ignores(name, entry.IsDir()) {
			continue
		}
		if entry.IsDir() && !w.folder(name, scope.enter(name), false) || entry.Type().IsRegular() && !w.yield(File{name, w.linked}) {
			return false
		}
	}
	return true
}

func hasEntry(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
}
