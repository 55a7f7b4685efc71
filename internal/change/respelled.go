package change

import (
	"runtime"
	"slices"

	"albert/internal/layer"
)

// foldsCase is true where git would take a file called "head" for HEAD.
var foldsCase = runtime.GOOS == "darwin"

// holds reports whether the folder n has an entry that git would find by name.
func (n *node) holds(name string) bool {
	exists := func(name string) bool {
		child, err := n.child(name)
		return err == nil && child.exists()
	}
	switch {
	case !foldsCase:
		return exists(name)
	case name == "HEAD": // asked of every folder, so a large one must not be listed
		return slices.ContainsFunc([]string{
			"HEAD", "HEAd", "HEaD", "HEad", "HeAD", "HeAd", "HeaD", "Head", "hEAD", "hEAd", "hEaD", "hEad", "heAD", "heAd", "heaD", "head",
		}, exists)
	default:
		names, err := n.names()
		return err != nil || slices.ContainsFunc(names, func(other string) bool { return layer.Fold(other) == name })
	}
}
