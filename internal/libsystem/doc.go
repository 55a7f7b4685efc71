// Package libsystem calls the few functions of macOS that golang.org/x/sys
// lacks, without cgo. On other systems it has none of them.
package libsystem
