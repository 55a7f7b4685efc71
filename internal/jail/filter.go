package jail

import (
	"io"
	"strings"

	"albert/internal/terminal"
)

const (
	enquiry = 0x05
	bell    = 0x07
	escape  = 0x1b
	// c1Lead starts the UTF-8 form of the controls that stand for an escape and a letter.
	c1Lead = 0xc2
	// stringStarts follow an escape to begin OSC, DCS, APC, PM, SOS and screen's title.
	stringStarts = "]P_^Xk"
)

// filter drops the control strings from what a program prints. With those it
// could reach the clipboard, send files, or have the terminal type a text back.
// Colours and cursor movement pass.
type filter struct {
	to io.Writer
	// held is an escape or c1Lead whose next byte decides on it.
	held     byte
	dropping bool
}

// filtered leaves a file or a pipe alone.
func filtered(out io.Writer) io.Writer {
	if terminal.Is(out) {
		return &filter{to: out}
	}
	return out
}

func (f *filter) Write(data []byte) (int, error) {
	kept := make([]byte, 0, len(data)+1)
	for _, b := range data {
		held := f.held
		f.held = 0
		switch {
		case b == escape:
			f.held, f.dropping = b, false
		case f.dropping:
			f.dropping = b != bell && b != '\n'
		case b == c1Lead:
			f.held = b
		case held == escape && strings.IndexByte(stringStarts, b) >= 0:
			f.dropping = true
		case held == escape && b == '\\', held == c1Lead && b >= 0x80 && b < 0xa0, b == enquiry:
		case held == escape && b >= ' ' && b <= '~', held == c1Lead && b >= 0xa0:
			kept = append(kept, held, b)
		default:
			kept = append(kept, b)
		}
	}
	_, err := f.to.Write(kept)
	return len(data), err
}
