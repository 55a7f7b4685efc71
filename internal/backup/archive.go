// Package backup writes a home folder to one encrypted file, and makes a new
// home folder from such a file on any machine.
//
// The file is a tar archive, encrypted by age to a passphrase.
package backup

import (
	"context"
	"io"
	"time"
)

const (
	format = 1
	// The archive starts with these two, which a restore keeps in memory.
	manifestName = "manifest.json"
	keysName     = "keys.json"

	// maxEntries is far above the files of the 50 MCP servers that a home can have.
	maxEntries = 5_000_000
	// maxInMemory bounds the manifest and the keys.
	maxInMemory = 64 << 20
	// maxWork keeps a file from asking scrypt for more than 512 MiB.
	maxWork = 19
)

// work is scrypt's cost, as a power of two: age's own choice. Tests lower it.
var work = 18

type manifest struct {
	Format int       `json:"format"`
	Made   time.Time `json:"made"`
	// UserHome was the owner's home folder, from which paths are moved.
	UserHome string `json:"user_home"`
}

// interruptible stops a long copy when its context ends.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
