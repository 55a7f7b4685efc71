package page

import "bytes"

// writer holds back white space and markup until text follows, so that empty
// elements leave nothing behind.
type writer struct {
	text []byte
	// What is owed to the next text, in this order.
	lines   int
	space   bool
	marker  string
	bracket bool
}

func (w *writer) breakLines(lines int) { w.lines = max(w.lines, lines) }

// words adds text with each run of white space as one space.
func (w *writer) words(text []byte) {
	for len(text) > 0 {
		end := 0
		for end < len(text) && text[end] > ' ' {
			end++
		}
		if end > 0 {
			w.verbatim(text[:end])
		}
		if end < len(text) {
			w.space = true
			end++
		}
		text = text[end:]
	}
}

func (w *writer) verbatim(text []byte) {
	switch {
	case w.lines > 0:
		w.text = append(bytes.TrimRight(w.text, "\n"), "\n\n"[:w.lines]...)
	case w.space:
		w.text = append(w.text, ' ')
	}
	w.text = append(w.text, w.marker...)
	if w.bracket {
		w.text = append(w.text, '[')
	}
	*w = writer{text: append(w.text, text...)}
}
