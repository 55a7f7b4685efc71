// Package subtree says whether a path lies in a folder. It stands apart from
// layer because a sandbox's guest needs it, and cannot wait for layer's imports.
package subtree

import (
	"slices"
	"strings"
)

// Within reports whether name is dir or lies below it. Both are clean.
func Within(name, dir string) bool {
	return dir != "" && strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/' || dir == "/")
}

// WithinAny reports whether name is one of dirs or lies below one.
func WithinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(name, dir) })
}
