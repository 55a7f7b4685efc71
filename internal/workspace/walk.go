package workspace

import (
	"cmp"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
)

// File is a regular file that a walk found and that is not masked.
type File struct {
	name   string
	linked func() linkedSecrets
}

// Name is the file's absolute path.
func (f File) Name() string { return f.name }

// Open gives the content, with the guards of View.Open.
func (f File) Open() (*Content, error) {
	fd, stat, err := openPlain(f.name)
	if err != nil {
		return nil, err
	}
	if hasOtherNames(&stat) && f.linked().closes(inodeOf(&stat), false) {
		_ = unix.Close(fd)
		return nil, ErrHidden
	}
	return &Content{Size: stat.Size, fd: fd}, nil
}

// Content reads the Size bytes that a file had when it was opened. It makes
// fewer system calls than an os.File, which counts when a walk opens thousands.
type Content struct {
	Size int64
	fd   int
	at   int64
}

func (c *Content) Read(buffer []byte) (int, error) {
	if c.at == c.Size {
		return 0, io.EOF
	}
	n, err := unix.Pread(c.fd, buffer[:min(int64(len(buffer)), c.Size-c.at)], c.at)
	if n <= 0 {
		return 0, cmp.Or(err, io.EOF)
	}
	c.at += int64(n)
	return n, nil
}

// Close must be called once.
func (c *Content) Close() error { return unix.Close(c.fd) }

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
