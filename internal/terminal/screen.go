package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Screen is somewhere to write: a terminal, or a file or pipe.
type Screen struct {
	out io.Writer
	// size is nil unless out is a terminal.
	size          func() (columns, rows int)
	moves, colors bool
	// drafted is how many lines at the bottom the next write replaces, and
	// cursor is how many lines below the first of them the cursor is.
	drafted, cursor int
}

// NewScreen uses colour and moves the cursor only where out can show that.
func NewScreen(out io.Writer) *Screen {
	s := &Screen{out: out}
	if file, ok := out.(*os.File); ok && Is(file) {
		s.size = func() (int, int) {
			columns, rows, err := term.GetSize(int(file.Fd()))
			if err != nil || columns == 0 || rows == 0 {
				return 80, 24
			}
			return columns, rows
		}
		s.moves = os.Getenv("TERM") != "dumb"
		s.colors = s.moves && os.Getenv("NO_COLOR") == ""
	}
	return s
}

// unbounded is the width of a file or pipe, where nothing is wrapped.
const unbounded = 1 << 30

// width leaves the last column free, since terminals differ on what filling it does.
func (s *Screen) width() int {
	if s.size == nil {
		return unbounded
	}
	columns, _ := s.size()
	return max(columns-1, 12)
}

// room is how many lines can be drawn and still be taken back.
func (s *Screen) room() int {
	if !s.moves {
		return 0
	}
	_, rows := s.size()
	return max(rows-1, 1)
}

// print writes lines for good.
func (s *Screen) print(lines ...line) { s.draw(lines, nil) }

// draw removes the last draft, writes lines for good, and below them as much
// of the end of a new draft as it will be able to remove.
func (s *Screen) draw(lines, draft []line) {
	var out strings.Builder
	if s.drafted > 0 {
		out.WriteString("\r" + move(s.cursor, 'A') + "\x1b[J")
	}
	for _, l := range lines {
		out.WriteString(s.encode(l) + "\n")
	}
	draft = draft[max(len(draft)-s.room(), 0):]
	for i, l := range draft {
		if i > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(s.encode(l))
	}
	s.drafted, s.cursor = len(draft), len(draft)-1
	s.control(out.String())
}

// place puts the cursor inside the draft.
func (s *Screen) place(row, column int) {
	if s.drafted > 0 {
		s.control("\r" + move(s.cursor-row, 'A') + move(column, 'C'))
		s.cursor = row
	}
}

func move(steps int, direction byte) string {
	if steps <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", steps, direction)
}

func (s *Screen) encode(l line) string {
	var out strings.Builder
	for _, part := range l {
		if s.colors && part.style != plain {
			out.WriteString("\x1b[" + string(part.style) + "m" + part.text + "\x1b[0m")
		} else {
			out.WriteString(part.text)
		}
	}
	return out.String()
}

// control writes Albert's own bytes as they are.
func (s *Screen) control(text string) {
	if text != "" {
		_, _ = io.WriteString(s.out, text)
	}
}
