package shell

import (
	"bytes"
	"fmt"
	"strings"
)

const (
	defaultSize = 32 << 10
	gapNote     = "\n[%d bytes of output left out]\n"
)

// excerpt keeps the start and the end of a stream, in bounded memory.
type excerpt struct {
	size       int
	head, tail []byte // each holds at least size bytes, if that many came
	total      int64
}

func newExcerpt(size int) *excerpt {
	if size <= 0 {
		size = defaultSize
	}
	return &excerpt{size: size}
}

func (e *excerpt) Write(data []byte) (int, error) {
	e.total += int64(len(data))
	e.head = append(e.head, data[:min(len(data), e.size-len(e.head))]...)
	if e.tail = append(e.tail, data...); len(e.tail) > 2*e.size {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-e.size:])]
	}
	return len(data), nil
}

func (e *excerpt) mentions(text string) bool { return bytes.Contains(e.tail, []byte(text)) }

// text returns the output, then the note on a line of its own, within e.size bytes.
func (e *excerpt) text(note string) string {
	room := e.size - len(note) - len("\n")
	body := string(e.head)
	if e.total > int64(room) {
		half := max(room-len(fmt.Sprintf(gapNote, e.total)), 0) / 2
		head, tail := wholeLines(e.head[:min(half, len(e.head))], e.tail[max(len(e.tail)-half, 0):])
		body = fmt.Sprintf("%s"+gapNote+"%s", head, e.total-int64(len(head)+len(tail)), tail)
	}
	if note != "" && body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	// A one-byte stand-in cannot make the text outgrow its room.
	return strings.ToValidUTF8(strings.ReplaceAll(body, "\x00", "?"), "?") + note
}

// wholeLines drops the lines that the gap cuts through, unless they are most of
// what there is. Half a credential would get past the checks on a result.
func wholeLines(head, tail []byte) (start, end []byte) {
	if cut := bytes.LastIndexByte(head, '\n'); cut >= len(head)/2 {
		head = head[:cut]
	}
	if cut := bytes.IndexByte(tail, '\n'); cut >= 0 && cut < len(tail)/2 {
		tail = tail[cut+1:]
	}
	return head, tail
}
