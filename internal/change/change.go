// Package change is the only writer of the owner's files. It checks a change
// set, lands it whole or not at all, and keeps what is needed to undo it.
package change

import (
	"io"
	"io/fs"
	"time"
)

// Op is what a change does to its path.
type Op string

// The operations.
const (
	Write   Op = "write"   // make or replace a regular file
	Mkdir   Op = "mkdir"   // make a directory, or set its mode
	Symlink Op = "symlink" // make or replace a symbolic link
	Delete  Op = "delete"  // remove a file or a whole tree
	Move    Op = "move"    // rename From to Path, never overwriting
	Special Op = "special" // a pipe, socket or device, which never lands
)

// Change is one unchecked request to alter a path.
type Change struct {
	Op Op
	// Path and From are absolute.
	Path, From string
	// Mode holds permission bits. Zero keeps a file's mode, or takes the usual one.
	Mode fs.FileMode
	// Emptied marks a directory that was removed and made again, so that its
	// old entries are gone unless the set makes them anew.
	Emptied bool
	// Target is what a symbolic link points at.
	Target string
	// Size and Open give a regular file's content, which must not change.
	Size int64
	Open func() (io.ReadCloser, error)
	// Modified is a regular file's modification time. Zero means now.
	Modified time.Time
	// Propose makes this a proposal wherever it points.
	Propose bool
}

// Set is everything that one call wrote, parents before their children.
type Set struct {
	Changes []Change
	// Since is when the call first saw the files. A target that the owner has
	// changed since then is never overwritten.
	Since time.Time
}
