package files

import (
	"bytes"
	"errors"
	"io"
	"iter"
)

const pieceBytes = 64 << 10

var errTooLarge = errors.New("too large to search")

// pieces is a buffer that grows only for a line that does not fit in it.
type pieces []byte

// of yields text in runs of whole lines, each valid until the next.
func (p *pieces) of(text io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for kept := 0; kept < maxWholeBytes; {
			if kept == len(*p) {
				*p = append(*p, make([]byte, max(kept, pieceBytes))...)
			}
			n, err := io.ReadFull(text, (*p)[kept:])
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				yield((*p)[:kept+n], nil)
				return
			}
			end := bytes.LastIndexByte(*p, '\n') + 1
			if !yield((*p)[:end], err) || err != nil {
				return
			}
			kept = copy(*p, (*p)[end:])
		}
		yield(nil, errTooLarge)
	}
}
