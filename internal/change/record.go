package change

import (
	"bufio"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"time"
)

// record is one landed set or one proposal. Its file, a pack, holds the saved
// contents, then the record, then the record's length and checksum. The
// encoding is gob, because file names need not be valid UTF-8.
type record struct {
	ID, Conversation string
	Time             time.Time
	Steps            []*step
	Diff             string
	Marks            marks
	// Why, Obstacle and ReadOnly describe a proposal.
	Why, Obstacle string
	ReadOnly      bool
}

const trailerSize = 8

// saver picks the content of a step that a pack saves, or returns a nil source.
type saver func(*step) (source, state)

// oldContent picks the old contents of either the spare steps or the others.
func oldContent(spare bool) saver {
	return func(s *step) (source, state) {
		if !s.overwrites() || s.Unkept || s.Spare != spare {
			return nil, state{}
		}
		return s.before, s.Before
	}
}

func newContent(s *step) (source, state) {
	if !s.fills() {
		return nil, state{}
	}
	return s.after, s.After
}

// writePack makes a file in the journal and returns its size.
func writePack(path string, fill func(out packWriter) (int64, error), durable bool) (int64, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // a name in the journal
	if err != nil {
		return 0, failure(path, err)
	}
	defer file.Close() //nolint:errcheck // Sync, or the hash of each copy, tells what Close could
	out := packWriter{bufio.NewWriterSize(file, 32<<10), file}
	size, err := fill(out)
	if err != nil {
		return 0, err
	}
	if err = out.Flush(); err == nil && durable {
		err = file.Sync()
	}
	if err != nil {
		return 0, failure(path, err)
	}
	return size, nil
}

func (r *record) writeContents(out packWriter, pick saver) (size int64, err error) {
	for _, s := range r.Steps {
		if content, want := pick(s); content != nil {
			if want.Hash == "" {
				// Planning leaves a set that is larger than the quota unread.
				s.Before.Hash, err = content.read(out.content(size), want.Size)
			} else {
				err = content.copyTo(out.content(size), want)
			}
			if err != nil {
				return 0, failure(s.Path, err)
			}
			s.Offset, size = size, size+want.Size
		}
	}
	return size, nil
}

func (r *record) write(out packWriter, pick saver) (int64, error) {
	size, err := r.writeContents(out, pick)
	if err != nil {
		return 0, err
	}
	length, err := r.encode(out)
	return size + length, err
}

// encode writes the record and its trailer, and returns their size.
func (r *record) encode(out io.Writer) (int64, error) {
	encoded := tally{out: out}
	if err := gob.NewEncoder(&encoded).Encode(r); err != nil {
		return 0, err
	}
	_ = binary.Write(out, binary.LittleEndian, encoded.trailer) // Flush reports the error
	return int64(encoded.Length) + trailerSize, nil
}

type trailer struct{ Length, Sum uint32 }

// tally passes a record on, and works out its trailer.
type tally struct {
	out io.Writer
	trailer
}

func (t *tally) Write(data []byte) (int, error) {
	t.Length += uint32(len(data)) //nolint:gosec // bounded by MaxPaths
	t.Sum = crc32.Update(t.Sum, crc32.IEEETable, data)
	_, _ = t.out.Write(data) // Flush reports the error
	return len(data), nil
}

var errDamaged = errors.New("the stored content is damaged")

func readRecord(path string) (*record, error) {
	r := &record{}
	file, err := os.Open(path) //nolint:gosec // a name in the journal
	if err == nil {
		defer file.Close() //nolint:errcheck // opened for reading
		var encoded *io.SectionReader
		if encoded, err = recordIn(file); err == nil && gob.NewDecoder(encoded).Decode(r) != nil {
			err = errDamaged
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the saved change %q: %w", path, err)
	}
	return r, nil
}

// recordIn finds the record that ends a pack, and checks its sum.
func recordIn(file *os.File) (*io.SectionReader, error) {
	end, err := file.Seek(-trailerSize, io.SeekEnd)
	if err != nil {
		return nil, errDamaged
	}
	var want trailer
	if err := binary.Read(file, binary.LittleEndian, &want); err != nil {
		return nil, err
	}
	length, found := int64(want.Length), tally{out: io.Discard}
	if length > end {
		return nil, errDamaged
	}
	if _, err := io.CopyN(&found, io.NewSectionReader(file, end-length, length), length); err != nil {
		return nil, err
	}
	if found.trailer != want {
		return nil, errDamaged
	}
	return io.NewSectionReader(file, end-length, length), nil
}
