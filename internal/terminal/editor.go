package terminal

import (
	"slices"
	"unicode"
)

// editor is a message being written, with the history behind it.
type editor struct {
	text   []rune
	cursor int
	// versions is the history, then the new message; at is the one being edited.
	versions []string
	at       int
	killed   []rune
}

func newEditor(history []string) *editor {
	return &editor{versions: append(slices.Clone(history), ""), at: len(history)}
}

// press applies an editing key.
func (e *editor) press(k key) {
	switch k.name {
	case "":
		e.insert([]rune(k.text))
	case keyEscape + keyEnter, keyEscape + keyLineFeed:
		e.insert([]rune{'\n'})
	case keyBackspace:
		e.remove(max(e.cursor-1, 0), e.cursor)
	case ctrl('D'), "\x1b[3~":
		e.remove(e.cursor, min(e.cursor+1, len(e.text)))
	case ctrl('W'), keyEscape + keyBackspace:
		e.kill(e.wordLeft(), e.cursor)
	case "\x1bd":
		e.kill(e.cursor, e.wordRight())
	case ctrl('U'):
		e.kill(e.lineStart(e.cursor), e.cursor)
	case ctrl('K'):
		e.kill(e.cursor, e.lineEnd(e.cursor))
	case ctrl('Y'):
		e.insert(e.killed)
	default:
		e.move(k.name)
	}
}

func (e *editor) move(name string) {
	switch name {
	case ctrl('B'), "\x1b[D", "\x1bOD":
		e.cursor = max(e.cursor-1, 0)
	case ctrl('F'), "\x1b[C", "\x1bOC":
		e.cursor = min(e.cursor+1, len(e.text))
	case "\x1bb", "\x1b[1;5D", "\x1b[1;3D":
		e.cursor = e.wordLeft()
	case "\x1bf", "\x1b[1;5C", "\x1b[1;3C":
		e.cursor = e.wordRight()
	case ctrl('A'), "\x1b[H", "\x1bOH", "\x1b[1~":
		e.cursor = e.lineStart(e.cursor)
	case ctrl('E'), "\x1b[F", "\x1bOF", "\x1b[4~":
		e.cursor = e.lineEnd(e.cursor)
	case ctrl('P'), "\x1b[A", "\x1bOA":
		e.up()
	case ctrl('N'), "\x1b[B", "\x1bOB":
		e.down()
	}
}

func (e *editor) insert(text []rune) {
	e.text = slices.Insert(e.text, e.cursor, text...)
	e.cursor += len(text)
}

func (e *editor) remove(from, to int) { e.text, e.cursor = slices.Delete(e.text, from, to), from }

func (e *editor) kill(from, to int) {
	e.killed = slices.Clone(e.text[from:to])
	e.remove(from, to)
}

func (e *editor) up() {
	start := e.lineStart(e.cursor)
	if start == 0 {
		e.recall(e.at - 1)
		return
	}
	e.cursor = min(e.lineStart(start-1)+e.cursor-start, start-1)
}

func (e *editor) down() {
	end := e.lineEnd(e.cursor)
	if end == len(e.text) {
		e.recall(e.at + 1)
		return
	}
	e.cursor = min(end+1+e.cursor-e.lineStart(e.cursor), e.lineEnd(end+1))
}

func (e *editor) recall(at int) {
	if at >= 0 && at < len(e.versions) {
		e.versions[e.at] = string(e.text)
		e.at, e.text = at, []rune(e.versions[at])
		e.cursor = len(e.text)
	}
}

func (e *editor) lineStart(at int) int { return e.back(at, inLine) }

func (e *editor) lineEnd(at int) int { return e.forth(at, inLine) }

func (e *editor) wordLeft() int { return e.back(e.back(e.cursor, unicode.IsSpace), inWord) }

func (e *editor) wordRight() int { return e.forth(e.forth(e.cursor, unicode.IsSpace), inWord) }

func inLine(r rune) bool { return r != '\n' }

func inWord(r rune) bool { return !unicode.IsSpace(r) }

func (e *editor) back(at int, over func(rune) bool) int {
	for at > 0 && over(e.text[at-1]) {
		at--
	}
	return at
}

func (e *editor) forth(at int, over func(rune) bool) int {
	for at < len(e.text) && over(e.text[at]) {
		at++
	}
	return at
}
