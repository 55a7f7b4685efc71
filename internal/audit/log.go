package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"albert/internal/home"
)

const (
	segmentLimit = 16 << 20
	maxContent   = 64 << 20
)

// Log is the open audit log. It is safe for concurrent use.
type Log struct {
	dir    string
	keys   keys
	limit  int64 // The size at which a new segment starts.
	anchor *os.File
	unlock func()

	mu           sync.Mutex // Guards the rest, and writes to the anchor.
	file         *os.File   // The last segment.
	identity     fs.FileInfo
	size         int64
	head, synced link
	closed       bool
}

// Open opens or creates the log in dir, as its only writer. It reads only the
// end of the log. What it finds wrong there it records in the log, which stays
// usable.
func Open(dir string, key []byte) (*Log, error) {
	l := &Log{dir: dir, keys: deriveKeys(key), limit: segmentLimit}
	if err := l.open(); err != nil {
		_ = l.release()
		return nil, fmt.Errorf("open the audit log: %w", err)
	}
	return l, nil
}

// Append adds an entry, whose Seq and Time it sets, with detail as JSON. The
// entry survives a crash of the process at once, and a power loss after Sync.
// After a failure the log is as it was, and Append can be tried again.
func (l *Log) Append(e Entry, detail any) (seq int64, err error) {
	var encoded []byte
	if detail != nil {
		if encoded, err = json.Marshal(detail); err != nil {
			return 0, fmt.Errorf("encode an audit entry: %w", err)
		}
	}
	if len(e.Summary)+len(encoded) > maxContent {
		return 0, fmt.Errorf("an audit entry holds at most %d MiB", maxContent>>20)
	}
	content := l.keys.encrypt(e.Summary, encoded)

	l.mu.Lock()
	defer l.mu.Unlock()
	if err = l.prepare(); err == nil {
		err = l.write(e, content)
	}
	if err != nil {
		return 0, home.WriteError("the audit log", err)
	}
	return l.head.Seq, nil
}

// prepare makes l.file the right place for the next entry.
func (l *Log) prepare() error {
	if l.closed {
		return fs.ErrClosed
	}
	// Without this look, entries could go on into a file that was deleted or replaced.
	if now, err := os.Stat(l.file.Name()); err != nil || !os.SameFile(now, l.identity) || now.Size() != l.size {
		if err := l.resume(nil); err != nil {
			return err
		}
	}
	if l.size < l.limit {
		return nil
	}
	return l.nextSegment()
}

func (l *Log) nextSegment() error {
	if err := l.sync(); err != nil {
		return err
	}
	return l.use(newSegment(l.dir, l.head.Seq+1))
}

// use makes s, which it creates if need be, the segment that is appended to.
func (l *Log) use(s segment) error {
	file, err := os.OpenFile(s.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && info.Size() == 0 {
		err = home.SyncDir(filepath.Dir(s.path))
	}
	if err != nil {
		return errors.Join(err, file.Close())
	}
	_ = l.file.Close() // It is synced, or no longer part of the log.
	l.file, l.identity, l.size = file, info, info.Size()
	return nil
}

func (l *Log) write(e Entry, content []byte) error {
	line, next, err := l.keys.encode(e, content, l.head)
	if err != nil {
		return err
	}
	if _, err := l.file.Write(line); err != nil {
		_ = l.file.Truncate(l.size) // If this fails too, prepare finds a torn line.
		return err
	}
	l.size += int64(len(line))
	l.head = next
	// The entry stands even if the anchor lags; the next Sync reports that.
	_ = l.writeAnchor()
	return nil
}

func (l *Log) writeAnchor() error {
	_, err := l.anchor.WriteAt(l.keys.encodeAnchor(anchor{l.synced, l.head, bootID()}), 0)
	return err
}

// Sync makes every appended entry survive a power loss.
func (l *Log) Sync() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.sync(); err != nil {
		return home.WriteError("the audit log", err)
	}
	return nil
}

// sync leaves flushing the anchor to the kernel: after a power loss it may lag
// behind the log, but it never claims more than the log holds.
func (l *Log) sync() error {
	if l.synced == l.head {
		return nil
	}
	if err := syncData(l.file); err != nil {
		return err
	}
	l.synced = l.head
	return l.writeAnchor()
}

// Head gives the number of the last entry, or 0 if there is none.
func (l *Log) Head() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.head.Seq
}

// Close syncs and closes the log. Closing it again does nothing.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil
	}
	l.closed = true
	return errors.Join(l.sync(), l.release())
}

func (l *Log) release() error {
	if l.unlock != nil {
		defer l.unlock()
	}
	return errors.Join(l.file.Close(), l.anchor.Close())
}
