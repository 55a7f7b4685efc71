package change

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path/filepath"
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

func (n *node) child(name string) (*node, error) {
	if child, ok := n.children[name]; ok {
		return child, nil
	}
	child := &node{}
	if n.Kind != folder {
		return child, nil
	}
	if n.origin != "" && !n.listed {
		// By path, because a folder above the workspace may be closed to reading.
		// Every act on the entry opens its parent without following links.
		child.origin = filepath.Join(n.origin, name)
		var err error
		if child.state, err = lookAt(unix.AT_FDCWD, child.origin); err != nil {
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
		names, err := entryNames(n.origin)
		if err != nil {
			return nil, failure(n.origin, err)
		}
		for _, name := range names {
			if _, err := n.child(name); err != nil {
				return nil, err
			}
		}
		n.listed = true
	}
	names := slices.Sorted(maps.Keys(n.children))
	return slices.DeleteFunc(names, func(name string) bool { return !n.children[name].exists() }), nil
}

// walk visits n and all below it, with paths that start at prefix.
func (n *node) walk(prefix string, visit func(path string, n *node) error) error {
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

// namesHash covers the names under a folder, so that a move which was checked
// cannot carry along an entry that appeared later.
func (n *node) namesHash() (string, error) {
	hash := sha256.New()
	err := n.walk("", func(path string, n *node) error {
		_, err := fmt.Fprintf(hash, "%s\x00%s\x00", path, n.Target)
		return err
	})
	return string(hash.Sum(nil)), err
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
