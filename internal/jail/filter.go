package jail

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"albert/internal/terminal"
)

const (
	enquiry = 0x05
	bell    = 0x07
	escape  = 0x1b
	// stringStarts follow an escape to begin OSC, DCS, APC, PM, SOS and screen's title.
	stringStarts = "]P_^Xk"
	maxSequence  = 256
)

// filter drops the control strings from what a program prints. With those it
// could reach the clipboard, send files, or have the terminal type a text back.
// Colours and cursor movement pass. Only whole sequences and whole characters
// are written, so two streams cannot join their halves on one terminal.
type filter struct {
	to io.Writer
	// held is the start of an escape sequence or of a character.
	held     []byte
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
	kept := make([]byte, 0, len(data)+len(f.held))
	for _, b := range data {
		if f.dropping && b != escape {
			f.dropping = b != bell && b != '\n'
			continue
		}
		if !continues(f.held, b) {
			f.held = f.held[:0]
		}
		f.held = append(f.held, b)
		f.dropping = len(f.held) == 2 && f.held[0] == escape && strings.IndexByte(stringStarts, b) >= 0
		if !complete(f.held) {
			continue
		}
		if !f.dropping && harmless(f.held) {
			kept = append(kept, f.held...)
		}
		f.held = f.held[:0]
	}
	_, err := f.to.Write(kept)
	return len(data), err
}

func continues(held []byte, b byte) bool {
	if len(held) > 0 && held[0] == escape {
		return b >= ' ' && b <= '~' && len(held) < maxSequence
	}
	return !utf8.RuneStart(b)
}

func complete(held []byte) bool {
	switch last := held[len(held)-1]; {
	case held[0] != escape:
		return utf8.FullRune(held)
	case len(held) > 1 && held[1] == '[':
		return len(held) > 2 && last >= '@'
	default:
		return last >= '0'
	}
}

func harmless(piece []byte) bool {
	if piece[0] != escape {
		// A C1 control, as a character or as a stray byte, can begin a control string too.
		r, _ := utf8.DecodeRune(piece)
		return utf8.Valid(piece) && r != enquiry && (r < 0x80 || r >= 0xa0)
	}
	if piece[1] != '[' {
		// ESC % leaves UTF-8, and then the bytes of ordinary characters are C1 controls.
		return piece[1] != '%' && piece[1] != '\\'
	}
	switch piece[len(piece)-1] {
	case 'i', 'y': // the printer, and checksums that read the screen back
		return false
	case 't': // of the window's operations, which also report its title, only asking its size
		return slices.Contains([]string{"14t", "16t", "18t"}, string(piece[2:]))
	}
	return true
}
