package hostfs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox/vm/wire"
)

// batch is how many entries of a folder are held and sent at a time.
const batch = 256

// Serve answers queries, one at a time, until the stream fails.
func Serve(stream io.ReadWriter, shares []Share) error {
	for {
		query, err := wire.Receive[wire.Query](stream, wire.FromGuest)
		if err != nil {
			return err
		}
		last, err := answer(stream, shares, query)
		if err != nil {
			errno := unix.EIO
			errors.As(err, &errno)
			last = wire.Answer{Errno: int(errno)}
		}
		if err := wire.Send(stream, last); err != nil {
			return err
		}
	}
}

// answer returns the last answer to a query, having sent any before it.
func answer(to io.Writer, shares []Share, query wire.Query) (wire.Answer, error) {
	if query.Share < 0 || query.Share >= len(shares) {
		return wire.Answer{}, unix.EINVAL
	}
	share := shares[query.Share]
	at, err := share.find(query.Path)
	if err != nil {
		return wire.Answer{}, err
	}
	defer at.close()
	switch {
	case query.Verb == wire.Stat:
		entry, err := at.describe()
		return wire.Answer{Entries: []wire.Entry{entry}}, err
	case query.Verb == wire.List && at.is(unix.S_IFDIR):
		return share.list(to, at)
	case query.Verb == wire.Read && at.is(unix.S_IFREG):
		return at.read(query)
	default:
		return wire.Answer{}, unix.EINVAL
	}
}

func (p place) describe() (wire.Entry, error) {
	entry := wire.Entry{
		Name: filepath.Base(p.path), Mode: p.stat.Mode, UID: p.stat.Uid, GID: p.stat.Gid, Size: p.stat.Size,
		Inode: p.stat.Ino, Links: uint64(p.stat.Nlink), //nolint:unconvert // Nlink is narrower on some processors
		Modified: wire.Time{Seconds: p.stat.Mtim.Sec, Nanoseconds: p.stat.Mtim.Nsec},
		Changed:  wire.Time{Seconds: p.stat.Ctim.Sec, Nanoseconds: p.stat.Ctim.Nsec},
	}
	if p.is(unix.S_IFLNK) {
		target := make([]byte, unix.PathMax)
		size, err := unix.Readlinkat(p.fd, "", target)
		if err != nil {
			return entry, err
		}
		entry.Target = string(target[:size])
	}
	return entry, nil
}

// open goes through the descriptor, so what opens is the very entry that was checked.
func (p place) open() (*os.File, error) { return os.Open("/proc/self/fd/" + strconv.Itoa(p.fd)) }

func (s Share) list(to io.Writer, dir place) (wire.Answer, error) {
	file, err := dir.open()
	if err != nil {
		return wire.Answer{}, err
	}
	defer file.Close()
	var next wire.Answer
	for {
		names, err := file.Readdirnames(batch)
		if errors.Is(err, io.EOF) {
			return next, nil
		}
		if err == nil && len(next.Entries) > 0 {
			next.More = true
			err = wire.Send(to, next)
		}
		if err != nil {
			return wire.Answer{}, err
		}
		if next, err = s.describeAll(dir, names); err != nil {
			return wire.Answer{}, err
		}
	}
}

// describeAll leaves out what is masked, special or gone.
func (s Share) describeAll(dir place, names []string) (found wire.Answer, err error) {
	for _, name := range names {
		at, err := s.step(dir, name)
		if errors.Is(err, unix.ENOENT) {
			continue
		}
		if err != nil {
			return found, err
		}
		entry, err := at.describe()
		at.close()
		if err != nil {
			return found, err
		}
		found.Entries = append(found.Entries, entry)
	}
	return found, nil
}

func (p place) read(query wire.Query) (wire.Answer, error) {
	if query.Offset < 0 || query.Size < 0 || query.Size > wire.MaxRead {
		return wire.Answer{}, unix.EINVAL
	}
	if query.Inode != p.stat.Ino {
		return wire.Answer{}, unix.ESTALE
	}
	file, err := p.open()
	if err != nil {
		return wire.Answer{}, err
	}
	defer file.Close()
	data := make([]byte, query.Size)
	size, err := file.ReadAt(data, query.Offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return wire.Answer{Data: data[:size]}, err
}
