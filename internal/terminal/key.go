package terminal

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"
)

// key is one press or one paste. It has a name or a text, never both.
type key struct {
	name   string // a control character or an escape sequence
	text   string
	pasted bool
}

const (
	keyEnter     = "\r"
	keyLineFeed  = "\n"
	keyEscape    = "\x1b"
	keyBackspace = "\x7f"

	markPastes, unmarkPastes = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd     = "\x1b[200~", "\x1b[201~"

	forever = 100 * 365 * 24 * time.Hour
	// sequenceGap tells the Escape key from the start of a sequence.
	sequenceGap = 50 * time.Millisecond
)

func ctrl(letter byte) string { return string(rune(letter & 0x1f)) }

func (c *Console) readKey(ctx context.Context) (key, error) {
	first, err := c.readByte(ctx, forever, 1)
	switch {
	case err != nil:
		return key{}, err
	case first == keyEscape[0]:
		return c.readSequence(ctx)
	case first == '\b':
		return key{name: keyBackspace}, nil
	case first < ' ' && first != '\t' || first == keyBackspace[0]:
		return key{name: string(rune(first))}, nil
	}
	char := []byte{first}
	for !utf8.FullRune(char) {
		next, err := c.readByte(ctx, forever, 1)
		if err != nil {
			return key{}, err
		}
		if utf8.RuneStart(next) { // the character is broken, and this begins another key
			c.unread = append([]byte{next}, c.unread...)
			break
		}
		char = append(char, next)
	}
	return key{text: string(char)}, nil
}

func (c *Console) readSequence(ctx context.Context) (key, error) {
	name := []byte(keyEscape)
	for !complete(name) {
		limit := sequenceGap
		if len(name) > 1 {
			limit = time.Second
		}
		next, err := c.readByte(ctx, limit, 1)
		if errors.Is(err, errSilence) {
			break
		} else if err != nil {
			return key{}, err
		}
		if next == keyEscape[0] { // an unfinished sequence must not swallow the start of a paste
			name = name[:0]
		}
		name = append(name, next)
	}
	if string(name) == pasteStart {
		return c.readPaste(ctx)
	}
	return key{name: string(name)}, nil
}

// complete reports whether an escape sequence has reached its last byte.
func complete(sequence []byte) bool {
	switch {
	case len(sequence) < 2:
		return false
	case sequence[1] != '[' && sequence[1] != 'O':
		return true
	}
	return len(sequence) > 2 && sequence[len(sequence)-1] >= '@'
}

func (c *Console) readPaste(ctx context.Context) (key, error) {
	var text []byte
	for !bytes.HasSuffix(text, []byte(pasteEnd)) {
		next, err := c.readByte(ctx, forever, 4096)
		if err != nil {
			return key{}, err
		}
		text = append(text, next)
	}
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	return key{text: lineEnds.Replace(string(text[:len(text)-len(pasteEnd)])), pasted: true}, nil
}
