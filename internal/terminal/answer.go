package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"albert/api"
	"albert/internal/wording"
)

// A key counts as an answer only if the keyboard rests before it and after it.
const (
	restBefore = 500 * time.Millisecond
	restAfter  = 250 * time.Millisecond
)

// answerKeys are the keys that some card offers.
const answerKeys = "ynegad"

// Choice is the key that the owner pressed on a card.
type Choice struct {
	api.Answer
	// Edit asks to edit the call first, and is no answer yet. Always also drafts its rule.
	Edit, Always bool
	// Discard is a no, after which the work is not to be kept.
	Discard bool
}

// choices gives a card's keys, and the question that names them.
func choices(approval api.Approval, kept bool) (map[string]Choice, line) {
	yes := api.Answer{ID: approval.ID, Approve: true}
	grant := Choice{Answer: api.Answer{ID: approval.ID, Approve: true, Grant: true}}
	keys := map[string]Choice{"y": {Answer: yes}, "n": {Answer: api.Answer{ID: approval.ID}}}
	question := line{bold.of("Allow this? "), plain.of("[y] yes  [n] no")}
	offer := func(offered bool, key string, choice Choice, meaning string) {
		if offered {
			keys[key], question = choice, append(question, plain.of("  ["+key+"] "+meaning))
		}
	}
	if approval.Kind == api.ShareCard {
		question[0] = bold.of("Share such answers with the agent? ")
	}
	offer(approval.Kind == api.OutboxCard, "e", Choice{Edit: true}, "edit")
	offer(approval.Folder != "", "g", grant, "yes, and let this conversation read "+approval.Folder)
	offer(approval.Grantable, "g", grant, "yes, for an hour in this conversation")
	offer(approval.Always != "", "a", Choice{Answer: yes, Always: true}, "yes, and draft a rule")
	offer(kept, "d", Choice{Answer: keys["n"].Answer, Discard: true}, "no, and discard the work for good")
	return keys, question
}

// wrapKeys breaks a question between its keys, so that each stays beside its meaning.
func wrapKeys(question line, limit int) []line {
	lines := []line{question[:2:2]}
	for _, offer := range question[2:] {
		if last := &lines[len(lines)-1]; last.width()+(line{offer}).width() <= limit {
			*last = append(*last, offer)
		} else {
			lines = append(lines, line{offer})
		}
	}
	return wrapAll(lines, limit)
}

// Ask shows an approval and reads a one-key answer. It returns ErrInterrupted
// on Ctrl-C, and ctx's error if the question is withdrawn.
func (c *Console) Ask(ctx context.Context, approval api.Approval) (Choice, error) {
	return c.ask(ctx, approval, false)
}

// AskOfWork is Ask for work that a plain no keeps. It also offers to discard it.
func (c *Console) AskOfWork(ctx context.Context, approval api.Approval) (Choice, error) {
	return c.ask(ctx, approval, true)
}

func (c *Console) ask(ctx context.Context, approval api.Approval, kept bool) (Choice, error) {
	restore, err := c.raw()
	if err != nil {
		return Choice{}, err
	}
	defer restore()
	limit := c.screen.width()
	lines := card(approval, limit)
	if room := c.screen.room(); room > 0 && len(lines) >= room {
		lines = append(lines, line{yellow.of(fmt.Sprintf("The card has %s lines. Scroll up to read it all.", wording.Count(len(lines))))})
	}
	keys, question := choices(approval, kept)
	c.screen.print(lines...)
	answer, err := c.readAnswer(ctx, keys, wrapKeys(question, limit))
	switch {
	case errors.Is(err, context.Canceled):
		c.screen.Hint("Closed: this was answered elsewhere, or has ended.")
	case err != nil:
		c.screen.Hint("Not answered.")
	case answer.Edit:
		c.screen.Hint("Opening your editor.")
	case answer.Grant && approval.Folder == "":
		c.screen.Hint("You approved, and granted the destination.")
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
func (c *Console) readAnswer(ctx context.Context, answers map[string]Choice, question []line) (Choice, error) {
	for {
		err := c.await(ctx, restBefore)
		armed := errors.Is(err, errSilence)
		if err != nil && !armed {
			return Choice{}, err
		}
		if armed && c.screen.moves {
			c.screen.draw(nil, question)
		} else if armed {
			c.screen.print(question...)
		}
		k, err := c.readKey(ctx)
		if err != nil {
			return Choice{}, err
		}
		if k.name == ctrl('C') {
			return Choice{}, ErrInterrupted
		}
		letter := strings.ToLower(k.text)
		if len(letter) == 1 && strings.Contains(answerKeys, letter) && armed && !k.pasted && c.rests(ctx) {
			if answer, offered := answers[letter]; offered {
				return answer, nil
			}
			c.screen.Hint("This card does not offer [" + letter + "].")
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
