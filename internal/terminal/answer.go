package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"albert/api"
)

// A key counts as an answer only if the keyboard rests before it and after it.
const (
	restBefore = 500 * time.Millisecond
	restAfter  = 250 * time.Millisecond
)

// Ask shows an approval and reads a one-key answer. It returns ErrInterrupted
// on Ctrl-C, and ctx's error if the question is withdrawn.
func (c *Console) Ask(ctx context.Context, approval api.Approval) (api.Answer, error) {
	restore, err := c.raw()
	if err != nil {
		return api.Answer{}, err
	}
	defer restore()
	limit := c.screen.width()
	lines := card(approval, limit)
	if room := c.screen.room(); room > 0 && len(lines) >= room {
		lines = append(lines, line{yellow.of(fmt.Sprintf("The card has %s lines. Scroll up to read it all.", Count(len(lines))))})
	}
	question := line{bold.of("Allow this? "), plain.of("[y] yes  [n] no")}
	if approval.Folder != "" {
		question = append(question, plain.of("  [g] yes, and let this conversation read "+approval.Folder))
	}
	c.screen.print(lines...)
	answer, err := c.readAnswer(ctx, approval, question.wrap(limit))
	switch {
	case errors.Is(err, context.Canceled):
		c.screen.Hint("Closed: this was answered elsewhere, or has ended.")
	case err != nil:
		c.screen.Hint("Not answered.")
	case answer.Grant:
		c.screen.Hint("You approved, and granted the folder.")
	case answer.Approve:
		c.screen.Hint("You approved.")
	default:
		c.screen.Hint("You said no.")
	}
	return answer, err
}

// readAnswer takes only a key that stands alone, with the question showing. So
// neither type-ahead, a paste, nor a word such as "good" answers it.
func (c *Console) readAnswer(ctx context.Context, approval api.Approval, question []line) (api.Answer, error) {
	answers := map[string]api.Answer{"y": {ID: approval.ID, Approve: true}, "n": {ID: approval.ID}}
	if approval.Folder != "" {
		answers["g"] = api.Answer{ID: approval.ID, Approve: true, Grant: true}
	}
	for {
		err := c.await(ctx, restBefore)
		armed := errors.Is(err, errSilence)
		if err != nil && !armed {
			return api.Answer{}, err
		}
		if armed && c.screen.moves {
			c.screen.draw(nil, question)
		} else if armed {
			c.screen.print(question...)
		}
		k, err := c.readKey(ctx)
		if err != nil {
			return api.Answer{}, err
		}
		if k.name == ctrl('C') {
			return api.Answer{}, ErrInterrupted
		}
		if answer, ok := answers[strings.ToLower(k.text)]; ok && armed && !k.pasted && c.rests(ctx) {
			return answer, nil
		}
		c.screen.print()
	}
}

// rests reports whether no key follows but Enter, which people add by habit.
func (c *Console) rests(ctx context.Context) bool {
	next, err := c.readByte(ctx, restAfter, 1)
	if err != nil {
		return errors.Is(err, errSilence)
	}
	if next == keyEnter[0] || next == keyLineFeed[0] {
		return true
	}
	c.unread = append([]byte{next}, c.unread...)
	return false
}
