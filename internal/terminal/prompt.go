package terminal

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"albert/internal/wording"
)

var promptMargin = span{"> ", "1;32"}

// Remember adds a message to the history that the up key goes through.
func (c *Console) Remember(text string) {
	if strings.TrimSpace(text) != "" && (len(c.history) == 0 || c.history[len(c.history)-1] != text) {
		c.history = append(c.history, text)
	}
}

// ReadMessage edits one message of any length. Ctrl-C drops what was typed and
// gives ErrInterrupted; Ctrl-D on an empty line gives io.EOF.
func (c *Console) ReadMessage(ctx context.Context) (string, error) {
	restore, err := c.raw()
	if err != nil {
		return "", err
	}
	defer restore()
	e := newEditor(c.history)
	if !c.screen.moves {
		c.screen.control(promptMargin.text)
	}
	err = c.edit(ctx, e)
	text := string(e.text)
	c.Remember(text)
	if c.screen.moves {
		c.screen.print(message(text, c.screen.width())...)
	} else {
		c.screen.control("\n")
	}
	return text, err
}

func (c *Console) edit(ctx context.Context, e *editor) error {
	for {
		if c.screen.moves && c.await(ctx, 0) != nil { // not while keys are waiting
			c.redraw(e)
		}
		c.showRemarks(ctx, e)
		k, err := c.readKey(ctx)
		enter := k.name == keyEnter || k.name == keyLineFeed
		switch {
		case err != nil:
			return err
		case k.name == ctrl('C'):
			return ErrInterrupted
		case k.name == ctrl('D') && len(e.text) == 0:
			return io.EOF
		case enter && e.cursor > 0 && e.text[e.cursor-1] == '\\':
			e.text[e.cursor-1] = '\n'
		case enter:
			return nil
		case k.name == ctrl('L') && c.screen.moves:
			c.screen.print()
			c.screen.control("\x1b[H\x1b[2J")
		default:
			e.press(k)
			if !c.screen.moves {
				c.screen.control(prose(k.text, plain).text)
			}
		}
	}
}

// showRemarks does so until a key is pressed, and keeps what has been typed.
func (c *Console) showRemarks(ctx context.Context, e *editor) {
	for c.Remarks != nil && errors.Is(c.await(ctx, time.Second/4), errSilence) {
		select {
		case remark := <-c.Remarks:
			c.screen.control("\a")
			if c.screen.Note(remark.Label, remark.Text); c.screen.moves {
				c.redraw(e)
			}
		default:
		}
	}
}

// redraw lays out only the text near the cursor, so a long paste edits as fast as a word.
func (c *Console) redraw(e *editor) {
	limit, room := c.screen.width()-marginWidth, c.screen.room()
	from, to := max(e.cursor-limit*room, 0), min(e.cursor+limit*room, len(e.text))
	lines := typed(string(e.text[from:to]), limit)
	before := typed(string(e.text[from:e.cursor]), limit)
	row, column := len(before)-1, before[len(before)-1].width()
	first := max(row-room+1, 0)
	lines = lines[first:min(first+room, len(lines))]
	if len(lines) == 1 && lines[0].width() == 0 {
		lines[0] = line{blank(1)} // or the margin would lose its space
	}
	c.screen.draw(nil, behind(promptMargin, blank(marginWidth), lines))
	c.screen.place(row-first, marginWidth+column)
}

// typed lays out the owner's text, a last empty line included.
func typed(text string, limit int) []line { return foldAll(proseLines(text+"\n", plain), limit) }

// message shows what the owner sent, with the middle of a long text counted and left out.
func message(text string, limit int) []line {
	const kept = 10
	lines := wrapAll(proseLines(text+"\n", plain), limit-marginWidth)
	if omitted := len(lines) - 2*kept; omitted > kept {
		note := line{dim.of("… " + wording.Count(omitted) + " more lines …")}
		lines = slices.Replace(lines, kept, kept+omitted, note)
	}
	return behind(promptMargin, blank(marginWidth), lines)
}
