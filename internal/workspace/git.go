package workspace

import (
	"bytes"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
)

// Limits on what is read from a repository.
const (
	maxGitSettingsBytes = 4 << 20
	maxGitIndexBytes    = 1 << 30
	maxVersionedBytes   = 16 << 20
)

// repository locates git's files for one working tree.
type repository struct {
	top    string // the working tree
	dir    string // holds the index
	common string // holds the objects and settings; differs from dir in a linked worktree
}

func repositoryOf(dotGit string) repository {
	repo := repository{top: filepath.Dir(dotGit)}
	repo.dir = pointedAt(dotGit, "gitdir:", dotGit)
	repo.common = pointedAt(join(repo.dir, "commondir"), "", repo.dir)
	return repo
}

// pointedAt reads one of the small files by which git names another folder.
func pointedAt(file, prefix, otherwise string) string {
	text, err := readFile(file, maxPathBytes)
	target, ok := strings.CutPrefix(string(text), prefix)
	if err != nil || !ok {
		return otherwise
	}
	if target = strings.TrimSpace(target); !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	if target, err = filepath.EvalSymlinks(target); err != nil {
		return otherwise
	}
	return target
}

// repositoryAround finds the nearest repository whose working tree holds dir.
func repositoryAround(dir string) (repository, bool) {
	for ; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(join(dir, ".git")); err == nil {
			return repositoryOf(join(dir, ".git")), true
		}
		if dir == "/" {
			break
		}
	}
	return repository{}, false
}

// tracked is the content of one git index.
type tracked struct {
	files []string // sorted, relative to the working tree
	err   error
	// masked remembers firstMasked's answer for each index.
	masked sync.Map
}

// has reports whether git tracks a file, or anything inside a folder.
func (t *tracked) has(relative string, dir bool) bool {
	if _, found := slices.BinarySearch(t.files, relative); found || !dir {
		return found
	}
	at, _ := slices.BinarySearch(t.files, relative+"/")
	return at < len(t.files) && layer.Within(t.files[at], relative)
}

// firstMasked names a tracked file that the agent may not read, if there is one.
func (t *tracked) firstMasked(x *index, top string) (string, error) {
	if known, ok := t.masked.Load(x); ok {
		return known.(string), t.err
	}
	layers, file := x.layers.Under(top), ""
	if at := slices.IndexFunc(t.files, func(name string) bool { return layers.Masks(filepath.Join(top, name)) }); at >= 0 {
		file = t.files[at]
	}
	t.masked.Store(x, file)
	return file, t.err
}

// gitCache keeps git's files parsed for as long as they are unchanged.
type gitCache struct {
	indexes parsed[*tracked]
	ignores parsed[[]ignoreRule]
}

func (c *gitCache) tracked(repo repository) *tracked {
	return c.indexes.get(repo.top, join(repo.dir, "index"), func() *tracked {
		files, err := readGitIndex(repo)
		return &tracked{files: files, err: err}
	})
}

// version tells one state of a file from another.
type version struct {
	inode
	size    int64
	changed unix.Timespec
}

type parsed[T any] struct {
	mu      sync.Mutex
	entries map[string]parsedEntry[T]
}

type parsedEntry[T any] struct {
	version version
	value   T
}

// get returns the value kept under key, calling parse if file has changed since.
func (p *parsed[T]) get(key, file string, parse func() T) T {
	var stat unix.Stat_t
	err := unix.Lstat(file, &stat)
	// A second change within one tick of the file clock would look like none.
	if err != nil || time.Since(time.Unix(stat.Ctim.Unix())).Abs() < 20*time.Millisecond {
		return parse()
	}
	now := version{inodeOf(&stat), stat.Size, stat.Ctim}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.entries == nil {
		p.entries = map[string]parsedEntry[T]{}
	}
	if p.entries[key].version != now {
		p.entries[key] = parsedEntry[T]{now, parse()}
	}
	return p.entries[key].value
}

// Versioned gives, for each text, a file that git tracks and that holds it, if
// there is one. It reads each file once for all of them.
func (v *View) Versioned(texts []string, read []layer.Path) map[string]string {
	files := map[string]string{}
	sought := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
	for name := range v.trackedFiles(read) {
		content, _ := readFile(name, maxVersionedBytes) // what cannot be read holds nothing
		sought = slices.DeleteFunc(sought, func(text string) bool {
			if bytes.Contains(content, []byte(text)) && v.layers.Of(name).Layer != layer.Hidden {
				files[text] = name
			}
			return files[text] != ""
		})
		if len(sought) == 0 {
			break
		}
	}
	return files
}

// trackedFiles yields those that were read, then all of the declared folders'.
func (v *View) trackedFiles(read []layer.Path) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, p := range read {
			repo, ok := repositoryAround(filepath.Dir(p.Name))
			if ok && v.tree.git.tracked(repo).has(below(repo.top, p.Name), false) && !yield(p.Name) {
				return
			}
		}
		declared := slices.Concat(v.layers.Workspaces, v.layers.References)
		for _, repo := range v.repositories(declared) {
			for _, relative := range v.tree.git.tracked(repo).files {
				if name := filepath.Join(repo.top, relative); layer.WithinAny(name, declared) && !yield(name) {
					return
				}
			}
		}
	}
}

// repositories lists those in and around the given folders.
func (v *View) repositories(dirs []string) []repository {
	found := v.findings()
	dirs = slices.Clone(dirs)
	for _, dotGit := range slices.Concat(found.gits, found.histories) {
		dirs = append(dirs, filepath.Dir(dotGit))
	}
	var repos []repository
	for _, dir := range dirs {
		if repo, ok := repositoryAround(dir); ok {
			repos = append(repos, repo)
		}
	}
	slices.SortFunc(repos, func(a, b repository) int { return comparePaths(a.top, b.top) })
	return slices.Compact(repos)
}

// below is name relative to dir, which holds it.
func below(dir, name string) string { return strings.TrimPrefix(name[len(dir):], "/") }
