package change

import (
	"crypto/sha256"
	"errors"
	"io"
	"sync"

	"golang.org/x/sys/unix"
)

type kind uint8

const (
	nothing kind = iota
	regular
	folder
	link
	special
)

const permissions = 0o777

// state is what a path holds at one moment.
type state struct {
	Kind kind
	// Owned says that User and Group count.
	Owned  bool
	Mode   uint32
	Size   int64
	Target string
	// Hash covers a file's content, a link's target, or the names under a
	// folder that is moved. It is empty until something needs it.
	Hash string
	// Modified and Changed are the mtime and ctime in nanoseconds.
	Modified, Changed int64
	Device, Inode     uint64
	User, Group       uint32
}

//nolint:unconvert,gosec // the fields' types differ between platforms
func stateOf(stat *unix.Stat_t) state {
	s := state{
		Kind: special, Mode: uint32(stat.Mode) &^ unix.S_IFMT,
		Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(),
		Device: uint64(stat.Dev), Inode: stat.Ino,
		Owned: true, User: stat.Uid, Group: stat.Gid,
	}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		s.Kind, s.Size = regular, stat.Size
	case unix.S_IFDIR:
		s.Kind = folder
	case unix.S_IFLNK:
		s.Kind = link
	}
	return s
}

func (s *state) setTarget(target string) {
	s.Kind, s.Mode, s.Target, s.Hash = link, permissions, target, "->"+target
}

// identity is as much of a state as tells who made an entry.
type identity struct {
	kind  kind
	inode uint64
	size  int64
	hash  string
}

func (s state) identity() identity { return identity{s.Kind, s.Inode, s.Size, s.Hash} }

func (s state) exists() bool { return s.Kind != nothing }

// leaf reports whether s has content of its own, which a folder has not.
func (s state) leaf() bool { return s.Kind.leaf() }

func (k kind) leaf() bool { return k == regular || k == link }

// untouched reports whether s is the very entry that was seen, not written
// since. It leaves out the ctime, which a rename changes.
func (s state) untouched(seen state) bool {
	return s.Kind == seen.Kind && s.Inode == seen.Inode &&
		(s.Kind == folder || s.Size == seen.Size && s.Modified == seen.Modified)
}

// source opens a regular file's content.
type source func() (io.ReadCloser, error)

var errContentChanged = errors.New("its content changed while it was being read")

var copyBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// read copies exactly size bytes to out and returns their hash.
func (open source) read(out io.Writer, size int64) (string, error) {
	in, err := open()
	if err != nil {
		return "", err
	}
	defer in.Close() //nolint:errcheck // opened for reading
	buffer, _ := copyBuffers.Get().(*[128 << 10]byte)
	defer copyBuffers.Put(buffer)
	hash := sha256.New()
	copied, err := io.CopyBuffer(io.MultiWriter(hash, out), io.LimitReader(in, size+1), buffer[:])
	if err == nil && copied != size {
		err = errContentChanged
	}
	return string(hash.Sum(nil)), err
}

// copyTo copies the content to out, and fails unless it is what want describes.
func (open source) copyTo(out io.Writer, want state) error {
	hash, err := open.read(out, want.Size)
	if err == nil && hash != want.Hash {
		return errContentChanged
	}
	return err
}
