// Package workspace lays a layer.Map over the real file system. The file tools
// and the sandbox's mounts both go through it, so they see the same files.
package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"albert/internal/layer"
)

// maxGrantIndexes bounds the granted folders that stay watched.
const maxGrantIndexes = 8

// Tree is the owner's declared folders. It is safe for concurrent use.
type Tree struct {
	layers   layer.Map
	userHome string
	index    *index
	git      *gitCache

	mu     sync.Mutex
	grants map[layer.Folder]*index
}

// Open reads no folder: that waits until something needs it.
func Open(layers layer.Map) (*Tree, error) {
	if len(layers.Workspaces) == 0 {
		return nil, errors.New("no workspace is declared; run `albert init --workspace DIR`")
	}
	declared := slices.Concat(layers.Workspaces, layers.References)
	for _, dir := range slices.Concat(declared, layers.System, layers.Hidden) {
		if !filepath.IsAbs(dir) || filepath.Clean(dir) != dir {
			return nil, fmt.Errorf("%q is not a clean, full path; correct it in config.toml", dir)
		}
	}
	t := &Tree{layers: layers, git: &gitCache{}, grants: map[layer.Folder]*index{}}
	t.userHome, _ = os.UserHomeDir() // without one, Resolve refuses ~
	t.index = &index{layers: layers, git: t.git, roots: declared, system: layers.System}
	return t, nil
}

// Close stops watching the folders.
func (t *Tree) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.index.close()
	t.dropGrants()
	return nil
}

// Warnings tells the owner what is hidden, or not hidden, against expectation.
// The first call reads every declared folder.
func (t *Tree) Warnings() []string { return t.index.warnings() }

// View returns the declared folders, widened by the granted ones.
func (t *Tree) View(granted ...layer.Folder) *View {
	return &View{tree: t, layers: t.layers.With(granted...), granted: slices.Clone(granted)}
}

func (t *Tree) grantIndex(folder layer.Folder) *index {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.grants[folder] == nil {
		if len(t.grants) == maxGrantIndexes {
			t.dropGrants()
		}
		t.grants[folder] = &index{layers: t.layers.With(folder), git: t.git, roots: []string{folder.Path}}
	}
	return t.grants[folder]
}

func (t *Tree) dropGrants() {
	for _, x := range t.grants {
		x.close()
	}
	clear(t.grants)
}
