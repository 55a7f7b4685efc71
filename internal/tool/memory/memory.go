// Package memory is how the agent meets what Albert remembers: the tools
// remember and recall, and the start of a conversation.
package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"albert/internal/conversation"
	"albert/internal/gate"
	"albert/internal/judge"
	"albert/internal/memory"
	"albert/internal/tool"
)

// Keeper stands between the agent and the book. Every field is required.
type Keeper struct {
	Book          *memory.Book
	Conversations conversation.Store
	Policy        *gate.Policy
	// Judge gives one answer for each question, in order.
	Judge func(ctx context.Context, conversation, turn string, questions []judge.Question) []judge.Answer
}

// Tools gives remember and recall.
func (k *Keeper) Tools() []tool.Tool { return []tool.Tool{k.rememberTool(), k.recallTool()} }

// rejudge puts stored words to the judge as a call of remember. No
// verdict from another conversation counts.
func (k *Keeper) rejudge(ctx context.Context, scope tool.Scope, entries []memory.Entry) []gate.Decision {
	questions := make([]judge.Question, len(entries))
	for i, e := range entries {
		arguments, _ := json.Marshal(note{Text: e.Text, Pending: e.Pending}) // a string and a bool always encode
		questions[i] = judge.Question{
			Tool: rememberName, ToolHash: scope.Conversation, Schema: rememberSchema, Arguments: arguments,
			Channel: scope.Channel, Labels: scope.Labels.Raise(e.Labels), Effects: storing,
		}
	}
	decisions := make([]gate.Decision, len(entries))
	for i, answer := range k.Judge(ctx, scope.Conversation, scope.Turn, questions) {
		decisions[i] = answer.Decision
	}
	return decisions
}

// vetted leaves out the pending actions that the judge does not approve now,
// with a notice for each. No notice holds the entry's text or the judge's.
func (k *Keeper) vetted(ctx context.Context, scope tool.Scope, entries []memory.Entry) (kept []memory.Entry, notices []string) {
	var pending []memory.Entry
	for _, e := range entries {
		if e.Pending {
			pending = append(pending, e)
		} else {
			kept = append(kept, e)
		}
	}
	if len(pending) == 0 {
		return kept, nil
	}
	for i, decision := range k.rejudge(ctx, scope, pending) {
		if decision.Verdict == gate.Allow {
			kept = append(kept, pending[i])
			continue
		}
		notices = append(notices, fmt.Sprintf("A pending action was left out, as the judge did not approve it this time (rule %q). "+
			"`albert memory show %s` gives it.", decision.Rule, pending[i].ID))
	}
	return kept, notices
}

// line shows an entry with its source. Its text is quoted, so that it cannot
// pass for another line.
func line(e memory.Entry) string {
	about := []string{e.Created.Format(time.DateOnly)}
	if e.Trusted {
		about = append(about, "the owner's own words")
	} else {
		about = append(about, "low trust", fmt.Sprintf("source: %q", e.Source))
	}
	if e.Labels.Has(gate.Untrusted) {
		about = append(about, "anyone could have written it")
	}
	if e.Pending {
		about = append(about, "pending: offer it, do not act unasked")
	}
	return fmt.Sprintf("- [%s] %q", strings.Join(about, "; "), e.Text)
}
