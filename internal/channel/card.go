package channel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"albert/api"
)

// maxCardParts bounds what an owner can be expected to read on a phone.
const maxCardParts = 6

// choice is a button's label and the answer that it gives.
type choice struct {
	label  string
	answer api.Answer
}

// card draws an approval as what the agent wrote, then what code found, then the
// question. If it cannot show everything, it shows none of it and offers no yes.
func card(approval api.Approval) (messages []Outgoing, choices []choice) {
	name := "Card " + approval.ID[:6] + ": " + approval.Tool
	if place := approval.Place(); place != "" {
		name += " (" + place + ")"
	}
	yes, no, question := "Approve", "Deny", "Approve it?"
	if approval.Kind == api.ShareCard {
		yes, no, question = "Share", "Keep from the agent", "Share such answers with the agent?"
	}
	choices = []choice{{no, api.Answer{ID: approval.ID}}}
	messages = append(cardText(name, approval).messages(), cardFacts(name, approval).messages()...)
	if len(messages) > maxCardParts {
		return remark(name, "It is too long to show whole on a phone, so you cannot approve it here.",
			"Use the web UI, or run: albert approvals show "+approval.ID), choices
	}
	for i := range messages {
		messages[i].Exact, messages[i].Quiet = true, true
	}
	choices = slices.Insert(choices, 0, choice{yes, api.Answer{ID: approval.ID, Approve: true}})
	if mayGrant(approval) {
		choices = append(choices, choice{"Approve and grant", api.Answer{ID: approval.ID, Approve: true, Grant: true}})
	}
	return append(messages, remark(name, fmt.Sprintf("It is shown in %d messages above. %s", len(messages), question))...), choices
}

// mayGrant leaves out a grant that opens a folder, which needs a fresh login.
func mayGrant(approval api.Approval) bool { return approval.Grantable && approval.Folder == "" }

func cardText(name string, approval api.Approval) (p page) {
	p.say(name)
	var fields map[string]json.RawMessage
	if json.Unmarshal(approval.Arguments, &fields) != nil {
		p.exact("arguments", string(approval.Arguments))
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		p.exact(field, argumentText(fields[field]))
	}
	for _, detail := range approval.Details {
		p.exact(detail.Name, detail.Text)
	}
	if approval.Diff != "" {
		p.exact("the change", strings.TrimSuffix(approval.Diff, "\n"))
	}
	return p
}

// argumentText shows a string as the text that it is.
func argumentText(value json.RawMessage) (text string) {
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ") // it has just parsed
	return indented.String()
}

func cardFacts(name string, approval api.Approval) (p page) {
	p.say(name)
	p.fact("Reads", approval.Reads...)
	p.fact("Writes", approval.Writes...)
	p.fact("Deletes", approval.Deletes...)
	p.fact("Sends to", approval.Destinations...)
	p.fact("Uses key", approval.Credentials...)
	p.fact("WARNING", approval.Flags...)
	p.fact("Why ask", approval.Reason)
	p.fact("Rule", fmt.Sprintf("%s, tier %d", approval.Rule, approval.Tier))
	p.fact("Labels", strings.Join(approval.Labels, " and "))
	if mayGrant(approval) {
		p.say("A grant lets this tool send there again in this conversation, for up to an hour.")
	}
	return p
}
