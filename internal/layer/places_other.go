//go:build !darwin

package layer

// Only macOS adds places to the lists.
const (
	macSystemPaths   = ""
	macHiddenInHome  = ""
	macSystemFolders = ""
	macSharedFolders = ""
)
