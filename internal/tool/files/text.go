package files

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"albert/internal/wording"
)

const (
	// sniffBytes is how much of a file decides whether it is text.
	sniffBytes = 8000
	// maxWholeBytes bounds a file that is edited or searched with its folder, and a line that is searched.
	maxWholeBytes = 64 << 20
	utf8Mark      = "\ufeff"
)

// utf16Of returns the encoding that a UTF-16 byte order mark announces, or nil.
// Its decoder keeps the mark, and its encoder adds none.
func utf16Of(content []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(content, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return nil
	}
}

// asText returns a file's content as UTF-8, if it is text.
func asText(content []byte) (text []byte, ok bool) {
	if wide := utf16Of(content); wide != nil {
		var err error
		if content, err = wide.NewDecoder().Bytes(content); err != nil {
			return nil, false
		}
	}
	return content, !isBinary(content)
}

func isBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), sniffBytes)], 0) >= 0 || bytes.HasPrefix(content, []byte("%PDF-"))
}

var errBinary = errors.New("it is a binary file")

func binaryError(bytes int64) error {
	return fmt.Errorf("%w of %s, not text; a shell command can inspect or convert it", errBinary, wording.Size(bytes))
}
