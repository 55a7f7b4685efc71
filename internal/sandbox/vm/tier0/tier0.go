// Package tier0 is the format of the two raw drives through which a machine
// with no other channel gets a script and gives back what it printed.
//
// A drive holds one record: a header of one page, with the length of the body,
// and then the body as JSON. Neither side ever mounts a drive.
package tier0

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"albert/internal/sandbox/javascript"
)

const (
	// DriveBytes is the size of each drive.
	DriveBytes = 16 << 20
	// HeaderBytes is a size that the guest can read past its page cache.
	HeaderBytes = 4096
	// MaxOutputBytes is the most output that is sure to fit: JSON may spell a byte with six.
	MaxOutputBytes = DriveBytes / 8

	magic = "albert-tier0-v1\n"
)

// ErrEmpty means that nothing has been written to a drive yet.
var ErrEmpty = errors.New("the drive holds no record")

// Job is what the input drive holds.
type Job struct {
	Code   string
	Limits javascript.Limits
	// Seed and Now replace the random state and the clock of the snapshot.
	Seed []byte
	Now  time.Time
	// Zone is the owner's time zone file. Without one, TZ holds the rule itself.
	Zone []byte
	TZ   string
}

// Result is what the output drive holds. All of it is untrusted.
type Result struct {
	Outcome javascript.Outcome
	// Error says why the script could not start.
	Error string
}

// Write puts a record on a drive. The header goes last, so a reader that sees it finds the body.
func Write(drive io.WriterAt, record any) error {
	body, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if len(body) > DriveBytes-HeaderBytes {
		return fmt.Errorf("%d bytes do not fit on a drive of %d MB", len(body), DriveBytes>>20)
	}
	if _, err := drive.WriteAt(body, HeaderBytes); err != nil {
		return err
	}
	_, err = drive.WriteAt(binary.BigEndian.AppendUint32([]byte(magic), uint32(len(body))), 0)
	return err
}

// Written reports whether the start of a drive announces a record.
func Written(header []byte) bool {
	return len(header) >= len(magic) && string(header[:len(magic)]) == magic
}

// Read parses a drive's record, unless its body is longer than limit.
func Read(drive io.ReaderAt, limit int, record any) error {
	header := make([]byte, len(magic)+4)
	if _, err := drive.ReadAt(header, 0); err != nil {
		return err
	}
	if !Written(header) {
		return ErrEmpty
	}
	length, most := int64(binary.BigEndian.Uint32(header[len(magic):])), int64(min(limit, DriveBytes-HeaderBytes))
	if length > most {
		return fmt.Errorf("the drive claims %d bytes, and the limit is %d", length, most)
	}
	body := make([]byte, length)
	if _, err := drive.ReadAt(body, HeaderBytes); err != nil {
		return err
	}
	return json.Unmarshal(body, record)
}

// ReadResult parses what a guest left on its output drive, and holds it to the job's limit.
func ReadResult(drive io.ReaderAt, limits javascript.Limits) (javascript.Outcome, error) {
	// A byte that is not UTF-8 has become a replacement character of three.
	const problemBytes, growth, spelling = 2000, 3, 6
	var result Result
	if err := Read(drive, (limits.OutputBytes+problemBytes)*spelling+HeaderBytes, &result); err != nil {
		return javascript.Outcome{}, fmt.Errorf("the machine gave no readable result: %w", err)
	}
	if len(result.Outcome.Output) > growth*limits.OutputBytes || len(result.Outcome.Problem)+len(result.Error) > growth*problemBytes {
		return javascript.Outcome{}, errors.New("the machine gave a result that is over its limit")
	}
	if result.Error != "" {
		return javascript.Outcome{}, fmt.Errorf("the script could not start in its machine: %q", result.Error)
	}
	return result.Outcome, nil
}
