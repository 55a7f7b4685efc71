package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/api"
	"albert/client"
	"albert/internal/home"
	"albert/internal/terminal"
)

// editAndApprove opens an outbox item in the owner's editor, and approves it as
// saved. The draft stays in Albert's home until it is taken, so that a mistake loses nothing.
func (a *app) editAndApprove(ctx context.Context, c *client.Client, card api.Approval) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(card.Arguments, &fields); err != nil {
		return err
	}
	draft := filepath.Join(a.home, "outbox-"+card.ID+".txt")
	if _, err := os.Stat(draft); errors.Is(err, fs.ErrNotExist) {
		if err := home.WriteFile(draft, []byte(letterOf(fields))); err != nil {
			return err
		}
	}
	if err := a.runEditor(ctx, draft); err != nil {
		return err
	}
	saved, err := os.ReadFile(draft)
	if err != nil {
		return err
	}
	edited, err := argumentsOf(saved, fields)
	if err != nil {
		return err
	}
	if yes, err := a.confirm("Approve it as you saved it?"); err != nil || !yes {
		return errors.Join(err, errors.New("nothing was approved, and your edit is kept"))
	}
	if _, err := client.Call(ctx, c, api.AnswerApproval, api.Answer{ID: card.ID, Approve: true, Arguments: edited}); err != nil {
		return err
	}
	return os.Remove(draft)
}

// bodyOf names the argument that is edited as free text: "body", else the longest text.
func bodyOf(fields map[string]json.RawMessage) (name string) {
	for _, other := range slices.Sorted(maps.Keys(fields)) {
		if fields[other][0] == '"' && name != "body" && (other == "body" || len(fields[other]) > len(fields[name])) {
			name = other
		}
	}
	return name
}

// letterOf writes arguments as a mail is written: a line for each, a blank line, the body.
func letterOf(fields map[string]json.RawMessage) string {
	var letter strings.Builder
	body := bodyOf(fields)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != body {
			fmt.Fprintf(&letter, "%s: %s\n", name, fields[name])
		}
	}
	var text string
	_ = json.Unmarshal(fields[body], &text) // there may be no body
	return letter.String() + "\n" + text
}

// argumentsOf reads a letter back. A value that is not JSON is plain text.
func argumentsOf(saved []byte, original map[string]json.RawMessage) (json.RawMessage, error) {
	letter, err := home.Text(saved)
	if err != nil {
		return nil, err
	}
	head, text, _ := strings.Cut("\n"+letter, "\n\n")
	fields := map[string]any{}
	for number, line := range strings.Split(head, "\n")[1:] {
		name, value, found := strings.Cut(line, ":")
		if !found {
			return nil, fmt.Errorf("line %d is not `name: value`; keep a blank line above the text", number+1)
		}
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case json.Valid([]byte(value)):
			fields[name] = json.RawMessage(value)
		case slices.Contains([]string{"to", "cc", "bcc", "guests"}, name) && !strings.HasPrefix(value, "["):
			fields[name] = splitAddresses(value)
		default:
			fields[name] = value
		}
	}
	if body := bodyOf(original); body != "" {
		fields[body] = text
	}
	return json.Marshal(fields)
}

// splitAddresses reads a list as a mail program takes it.
func splitAddresses(line string) []string {
	addresses := []string{}
	for one := range strings.SplitSeq(line, ",") {
		if one = strings.TrimSpace(one); one != "" {
			addresses = append(addresses, one)
		}
	}
	return addresses
}

// draftAlways adds a card's standing rule to the draft of the constitution.
// Only the owner's own `constitution edit` puts it in force.
func (a *app) draftAlways(ctx context.Context, c *client.Client, card api.Approval) error {
	draft, err := a.constitutionDraft(ctx, c)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(draft)
	if err == nil {
		err = home.WriteFile(draft, append(text, card.Always...))
	}
	if err == nil {
		terminal.NewScreen(a.err).Note("Note", "A rule for this is drafted, and not yet in force. Review and save it with `albert constitution edit`.")
	}
	return err
}
