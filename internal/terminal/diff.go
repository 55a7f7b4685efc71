package terminal

import (
	"strings"

	"albert/internal/visible"
)

// Diff prints a unified diff: in colour on a terminal, and elsewhere with its tabs kept.
func (s *Screen) Diff(diff string) {
	if s.size == nil {
		s.control(visible.Text(diff))
		return
	}
	for _, l := range diffLines(diff) {
		// A long line is folded, so that its end cannot pass for a line of its own.
		s.print(behind(span{}, dim.of("↪"), l.fold(s.width()-1))...)
	}
}

func diffLines(diff string) []line {
	lines := plain.linesOf(diff)
	for _, l := range lines {
		switch text := l[0].text; {
		case strings.HasPrefix(text, "+"):
			l[0].style = green
		case strings.HasPrefix(text, "-"):
			l[0].style = red
		case strings.HasPrefix(text, "@@"):
			l[0].style = cyan
		}
	}
	return lines
}
