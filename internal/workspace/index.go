package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
)

// kind is why the index remembers a path.
type kind uint8

const (
	maskedFile kind = iota + 1
	maskedDir
	maskedLink // a link cannot be mounted over, and its target has a layer of its own
	alias      // a hard link to a masked file
	special    // a pipe, socket or device
	unlistable // a folder that may hold anything
	gitEntry
)

// starvedPause is how long no folder is watched after the watches ran out. Each
// try takes them all, for a moment, from the owner's other programs.
const starvedPause = 10 * time.Minute

// index remembers the few paths that need a mount of their own. It reads the
// folders once and then follows the kernel's events; when it cannot, it reads
// them again, so that it is never stale.
type index struct {
	layers layer.Map
	git    *gitCache
	roots  []string // read to any depth
	system []string // read only where layer looks for a toolchain's credentials

	mu         sync.Mutex
	closed     bool
	watcher    *watcher
	rootInodes []inode
	found      map[string]kind
	linked     linkedSecrets
	// scans counts the times that every folder was read.
	scans int
	// starved is when the kernel had no watch left, if it still may have none.
	starved time.Time
}

func (x *index) close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.closed = true
	x.stopWatching()
}

func (x *index) stopWatching() {
	x.watcher.close()
	x.watcher = nil
}

// refresh catches up with the disk. The caller holds mu.
func (x *index) refresh() {
	rootInodes := inodesOf(slices.Concat(x.roots, x.system))
	changed, moved, complete := x.watcher.changes()
	if !complete || !slices.Equal(rootInodes, x.rootInodes) || !x.forget(moved) {
		x.rootInodes = rootInodes
		x.rescan()
	} else {
		changed = append(changed, moved...)
		for name, kind := range x.found {
			if kind == unlistable {
				changed = append(changed, name)
			}
		}
		if len(changed) == 0 {
			return
		}
		x.revisit(changed)
	}
	x.refreshLinks()
}

// forget drops what is known under the old names of moved folders; their new
// names come as changes. It fails if a root has moved, even if that is back.
func (x *index) forget(moved []string) bool {
	if len(moved) == 0 {
		return true
	}
	names := map[string]bool{}
	for _, name := range moved {
		names[name] = true
	}
	stale := func(name string) bool {
		for name != "" && !names[name] {
			name = name[:strings.LastIndexByte(name, '/')]
		}
		return name != ""
	}
	x.watcher.forget(stale)
	maps.DeleteFunc(x.found, func(name string, _ kind) bool { return stale(name) })
	return !slices.ContainsFunc(slices.Concat(x.roots, x.system), stale)
}

func inodesOf(names []string) []inode {
	inodes := make([]inode, len(names))
	for i, name := range names {
		var stat unix.Stat_t
		if unix.Lstat(name, &stat) == nil {
			inodes[i] = inodeOf(&stat)
		}
	}
	return inodes
}

func (x *index) rescan() {
	x.stopWatching()
	x.scans++
	if !x.closed && time.Since(x.starved) > starvedPause {
		x.watcher, x.starved = newWatcher(), time.Time{}
	}
	x.found = map[string]kind{}
	x.revisit(slices.Concat(x.roots, x.system))
}

// revisit looks at each path afresh, and at everything below it.
func (x *index) revisit(names []string) {
	slices.SortFunc(names, comparePaths)
	for _, name := range names {
		delete(x.found, name)
	}
	walked := ""
	for _, name := range slices.Compact(names) {
		if layer.Within(name, walked) {
			continue
		}
		info, err := os.Lstat(name)
		if err != nil {
			if parent := filepath.Dir(name); !isAbsent(err) && layer.WithinAny(parent, x.roots) {
				x.found[parent] = unlistable
			}
			continue
		}
		layers := x.layers
		if info.IsDir() {
			layers = layers.Under(name)
		}
		x.visit(layers, name, info.Mode().Type())
		if layer.WithinAny(name, x.roots) {
			walked = name
		}
	}
}

func (x *index) visit(layers layer.Map, name string, mode fs.FileMode) {
	kind := x.classify(layers, name, mode)
	if kind != 0 {
		x.found[name] = kind
	}
	if !mode.IsDir() || kind == maskedDir || !x.looksInto(name) {
		return
	}
	// Watching comes first, so that an entry made meanwhile is listed or reported.
	x.watch(name)
	entries, err := readDir(name)
	tooDeep := func(entry fs.DirEntry) bool { return len(name)+len(entry.Name()) >= maxPathBytes }
	if err != nil && !isAbsent(err) || slices.ContainsFunc(entries, tooDeep) {
		x.found[name] = unlistable
		return
	}
	for _, entry := range entries {
		x.visit(layers, join(name, entry.Name()), entry.Type())
	}
}

func (x *index) watch(dir string) {
	if x.watcher == nil {
		return
	}
	err := x.watcher.watch(dir)
	if err != nil {
		x.stopWatching()
	}
	if errors.Is(err, unix.ENOSPC) {
		x.starved = time.Now()
	}
}

func (x *index) classify(layers layer.Map, name string, mode fs.FileMode) kind {
	masked := layers.Masks(name)
	switch {
	case mode&fs.ModeSymlink != 0:
		if masked {
			return maskedLink
		}
	case masked && mode.IsDir():
		return maskedDir
	case masked:
		return maskedFile
	case !mode.IsDir() && !mode.IsRegular():
		return special
	case mode.IsRegular() && x.linked.includes(name):
		return alias
	case strings.EqualFold(filepath.Base(name), ".git") && layer.WithinAny(name, x.roots):
		return gitEntry
	}
	return 0
}

func (x *index) looksInto(dir string) bool {
	return layer.WithinAny(dir, x.roots) || slices.Contains(x.system, dir) ||
		slices.Contains(x.system, filepath.Dir(dir)) && slices.Contains(layer.ToolchainSettings(), filepath.Base(dir))
}

// comparePaths puts everything below a folder straight after it.
func comparePaths(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}
