package change

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// node is an entry as it would be after the steps taken so far. Nodes are read
// from disk on demand, so a tree costs only as much as the set touches.
type node struct {
	state
	// origin is where the entry lies on disk now; maker is the step that
	// would bring it. An entry that exists has one of the two.
	origin string
	maker  *step

	// gap is set while an undo could not give the entry its earlier content.
	gap *gap

	children map[string]*node
	listed   bool
}

type tree struct{ root *node }

func newTree() tree { return tree{&node{state: state{Kind: folder}, origin: "/"}} }

// parent is filepath.Dir for clean paths, except that the root's is "".
func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// find returns the entry at path. A path that passes through a link or a file
// holds nothing.
func (t tree) find(path string) (*node, error) {
	at := t.root
	for name := range strings.SplitSeq(path, "/") {
		if name == "" {
			continue
		}
		var err error
		if at, err = at.child(name); err != nil {
			return nil, err
		}
	}
	return at, nil
}

func (n *node) child(name string) (*node, error) { return n.childAt(unix.AT_FDCWD, name) }

// childAt looks in dir, which is the folder n opened, or else goes by path,
// because a folder above the workspace may be closed to reading. Every act on
// the entry opens its parent without following links.
func (n *node) childAt(dir int, name string) (*node, error) {
	if child, ok := n.children[name]; ok {
		return child, nil
	}
	child := &node{}
	if n.Kind != folder {
		return child, nil
	}
	if n.origin != "" && !n.listed {
		child.origin = strings.TrimSuffix(n.origin, "/") + "/" + name
		inDir := name
		if dir == unix.AT_FDCWD {
			inDir = child.origin
		}
		var err error
		if child.state, err = lookAt(dir, inDir); err != nil {
			return nil, failure(child.origin, err)
		}
	}
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = child
	return child, nil
}

// names lists a folder's entries in order.
func (n *node) names() ([]string, error) {
	if n.Kind == folder && n.origin != "" && !n.listed {
		if err := n.list(); err != nil {
			return nil, err
		}
	}
	var names []string
	for name, child := range n.children {
		if child.exists() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (n *node) list() error {
	dir, err := openEntry(n.origin)
	if err != nil {
		return failure(n.origin, err)
	}
	defer dir.Close() //nolint:errcheck // opened for reading
	names, err := dir.Readdirnames(-1)
	if err != nil {
		return failure(n.origin, err)
	}
	for _, name := range names {
		if _, err := n.childAt(descriptor(dir), name); err != nil {
			return err
		}
	}
	n.listed = true
	return nil
}

// walk visits n and all below it, with paths that start at prefix. It forgets
// the entries of each folder that nothing else has looked into.
func (n *node) walk(prefix string, visit func(path string, n *node) error) error {
	if n.children == nil {
		defer func() { n.children, n.listed = nil, false }()
	}
	if err := visit(prefix, n); err != nil {
		return err
	}
	names, err := n.names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := n.children[name].walk(prefix+"/"+name, visit); err != nil {
			return err
		}
	}
	return nil
}

// namesHash covers the names under a folder, in the order of a walk, so that a
// move which was checked cannot carry along an entry that appeared later.
type namesHash struct{ hash.Hash }

func newNamesHash() namesHash { return namesHash{sha256.New()} }

func (h namesHash) add(path string, n *node) { _, _ = fmt.Fprintf(h, "%s\x00%s\x00", path, n.Target) }

func (h namesHash) sum() string { return string(h.Sum(nil)) }

func (n *node) namesHash() (string, error) {
	names := newNamesHash()
	err := n.walk("", func(path string, n *node) error {
		names.add(path, n)
		return nil
	})
	return names.sum(), err
}

func (n *node) content() source {
	if n.maker != nil {
		return n.maker.after
	}
	return fileSource(n.origin)
}

// digest fills in a regular file's hash.
func (n *node) digest() error {
	if n.Kind != regular || n.Hash != "" {
		return nil
	}
	hash, err := n.content().read(io.Discard, n.Size)
	if err != nil {
		return failure(n.origin, err)
	}
	n.Hash = hash
	return nil
}

// take records a step's effect. The parent of its path must be a folder.
func (t tree) take(s *step) error {
	at, err := t.find(s.Path)
	if err != nil {
		return err
	}
	switch {
	case s.moves():
		from, err := t.find(s.From)
		if err != nil {
			return err
		}
		*at, *from = *from, node{}
	case s.setsMode():
		at.Mode = s.After.Mode
	default:
		*at = node{state: s.After, maker: s}
	}
	return nil
}
