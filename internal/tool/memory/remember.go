package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"albert/internal/gate"
	"albert/internal/memory"
	"albert/internal/tool"
)

const rememberName = "remember"

var rememberSchema = tool.Object(`"text":{"type":"string"},"pending":{"type":"boolean"}`, `"text"`)

var storing = gate.Effects{Declared: true, Memo: true}

var errForgotten = errors.New("nothing was stored: the owner has since had words of that message forgotten. " +
	"Do not store it in other words; the owner can type it again")

type note struct {
	Text    string `json:"text"`
	Pending bool   `json:"pending,omitempty"`
}

func (k *Keeper) rememberTool() tool.Tool {
	return tool.Tool{
		Name:        rememberName,
		Description: "Keep a fact or pending to-do. Copy the owner's whole sentence: reworded, quoted or pasted text is low-trust.",
		Schema:      rememberSchema,
		Describe: tool.Typed(func(scope tool.Scope, n note) (tool.Action, error) {
			text, err := memory.Clean(n.Text)
			if err != nil {
				return tool.Action{}, err
			}
			draft := draftOf(scope, text, n.Pending)
			return tool.Action{
				Effects: storing, Summary: draft.Text,
				Run: func(ctx context.Context) (tool.Result, error) { return k.remember(ctx, scope, draft, text) },
			}, nil
		}),
	}
}

// draftOf decides an entry's trust. The model has no say in it.
func draftOf(scope tool.Scope, text string, pending bool) memory.Draft {
	draft := memory.Draft{Text: text, Pending: pending, Labels: scope.Labels, Origin: memory.Origin{
		Source: fmt.Sprintf("written by the agent (%s)", scope.Channel), Conversation: scope.Conversation, Turn: scope.Turn,
	}}
	switch {
	case scope.Channel.IsTyped():
		if sentence, found := memory.OwnSentence(text, scope.OwnerSaid()); found {
			draft.Text, draft.Trusted, draft.Source = sentence, true, fmt.Sprintf("typed by the owner (%s)", scope.Channel)
		}
	case scope.Channel == gate.Job: // Its prompt is an order for that job, and for no other conversation.
	default:
		draft.Labels = draft.Labels.Raise(gate.Untrusted)
	}
	return draft
}

// remember stores a draft. Its answer depends on no entry in the book, so it
// tells no one what is there already.
func (k *Keeper) remember(ctx context.Context, scope tool.Scope, draft memory.Draft, judged string) (tool.Result, error) {
	if draft.Trusted {
		if forgotten, err := k.Book.Forgotten(scope.Conversation, draft.Text); forgotten || err != nil {
			return tool.Result{}, cmp.Or(err, errForgotten)
		}
	}
	if !memory.Same(draft.Text, judged) {
		// The judge has read only a part of what would be stored.
		whole := memory.Entry{Version: memory.Version{Text: draft.Text}, Pending: draft.Pending}
		if decision := k.rejudge(ctx, scope, []memory.Entry{whole})[0]; decision.Verdict != gate.Allow {
			return tool.Result{}, fmt.Errorf("nothing was stored, as the owner's whole sentence was not approved. %s", decision.Reason)
		}
	}
	if _, err := k.Book.Add(draft); err != nil {
		return tool.Result{}, err
	}
	if draft.Trusted {
		return tool.Result{Text: fmt.Sprintf("Stored as the owner's own words: %q", draft.Text)}, nil
	}
	return tool.Result{Text: "Stored.", Notes: []string{
		"It is low-trust, not being a sentence of the owner's own: only recall finds it, and it expires. `albert memory promote` changes that.",
	}}, nil
}
