package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"albert/internal/home"
)

func (l *Log) open() (err error) {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	if l.unlock, err = home.TryLock(anchorPath(l.dir)); err != nil {
		return err
	}
	if l.anchor, err = os.OpenFile(anchorPath(l.dir), os.O_WRONLY, 0); err != nil {
		return err
	}
	a, err := l.keys.readAnchor(l.dir)
	if anchorLost(err) {
		return l.openUnanchored(err)
	}
	if err != nil {
		return err
	}
	l.head, l.synced = a.head(), a.Synced
	return l.resume(nil)
}

// openUnanchored opens a log that is new, or whose anchor was lost.
func (l *Log) openUnanchored(lost error) error {
	segments, _, err := listSegments(l.dir)
	if err != nil {
		return err
	}
	if len(segments) == 0 && errors.Is(lost, errNoAnchor) {
		// The anchor must be on disk before any segment is.
		if err := errors.Join(l.writeAnchor(), l.anchor.Sync(), home.SyncDir(filepath.Dir(l.anchor.Name()))); err != nil {
			return home.WriteError(l.anchor.Name(), err)
		}
		return l.resume(nil)
	}
	if _, err := l.lastLink(segments); errors.Is(err, errEdited) {
		return fmt.Errorf("the key fits neither the last entry in %s nor its anchor; use the secret store that it "+
			"was made with, or move it and %s away to start a new log", l.dir, l.anchor.Name())
	}
	if err := l.anchor.Truncate(0); err != nil {
		return err
	}
	return l.resume(lost)
}

// resume finds the end of the log, which must reach l.head, and records what
// is wrong with it, together with any damage that the caller found. After a
// cut the chain goes on from l.head, so no number is used twice.
func (l *Log) resume(damage error) (err error) {
	defer func() {
		if err != nil {
			l.size = -1 // The next Append must start over.
		}
	}()
	segments, err := l.useLastSegment()
	if err != nil {
		return err
	}
	torn, err := l.removeTornLine()
	if err != nil {
		return err
	}
	last, err := l.lastLink(segments)
	switch {
	case errors.Is(err, errEdited):
		damage = fmt.Errorf("the last line, at entry %d, %w", l.head.Seq, err)
	case err != nil:
		return err
	case last.Seq > l.head.Seq:
		l.head = last // A crash came between an entry and its anchor.
	case last != l.head:
		damage = shortfall(last, l.head)
	}
	switch {
	case damage != nil:
		return l.note(KindDamaged, damage.Error(), torn)
	case torn != nil:
		return l.note(KindRecovered, fmt.Sprintf("removed %d bytes that a crash left half-written", len(torn)), torn)
	}
	return nil
}

func (l *Log) useLastSegment() ([]segment, error) {
	segments, _, err := listSegments(l.dir)
	if err != nil {
		return nil, err
	}
	if len(segments) == 0 {
		if err := os.MkdirAll(l.dir, 0o700); err != nil {
			return nil, err
		}
		segments = append(segments, newSegment(l.dir, l.head.Seq+1))
	}
	return segments, l.use(segments[len(segments)-1])
}

// removeTornLine cuts off and returns what follows the last newline.
func (l *Log) removeTornLine() ([]byte, error) {
	piece, err := first(piecesBefore(l.file, l.size))
	if err != nil || piece == nil || isWhole(piece) {
		return nil, err
	}
	l.size -= int64(len(piece))
	return piece, l.file.Truncate(l.size)
}

// lastLink gives the place of the log's last line, or errEdited.
func (l *Log) lastLink(segments []segment) (link, error) {
	for _, s := range slices.Backward(segments) {
		line, err := first(s.before(math.MaxInt64))
		if err != nil {
			return link{}, err
		}
		if line != nil {
			_, last, err := l.keys.check(line)
			return last, err
		}
	}
	return link{}, nil
}

// note appends the log's own entry, which keeps the bytes that were removed.
func (l *Log) note(kind, summary string, removed []byte) error {
	detail, err := json.Marshal(map[string]string{"removed": string(removed)})
	if err == nil {
		err = l.write(Entry{Kind: kind}, l.keys.encrypt(summary, detail))
	}
	if err == nil {
		err = l.sync()
	}
	if err != nil {
		return home.WriteError(l.file.Name(), err)
	}
	return nil
}

// first gives the first line of a sequence, or nil.
func first(of lines) ([]byte, error) {
	for line, err := range of {
		return line, err
	}
	return nil, nil
}
