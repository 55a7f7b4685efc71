package channel

import (
	"slices"
	"strings"

	"albert/api"
	"albert/internal/visible"
	"albert/internal/wording"
)

const (
	// maxParts bounds the messages of one reply, and of one receipt.
	maxParts      = 20
	maxFilesShown = 10
)

// Notice is something to tell the owner.
type Notice struct {
	// Title is one line. Text is shown as a model's words.
	Title, Text string
	// Turn adds its reply, its report and its receipt.
	Turn *api.Turn
}

// messages never puts a model's prose and the receipt in the same message: a
// phone wraps long lines, and the wrapped part has no margin.
func (n Notice) messages() []Outgoing {
	var words page
	if n.Title != "" {
		words.say("▸ " + visible.Clip(n.Title, 200))
	}
	words.prose(agentMargin, n.Text)
	if n.Turn == nil {
		return bounded(words, "The rest is too long for a phone.")
	}
	words.prose(agentMargin, n.Turn.Reply)
	for _, call := range n.Turn.Calls {
		if call.Answer != "" {
			words.say("The reader model's answer, for you alone:")
			words.prose(reporterMargin, call.Answer)
		}
	}
	if strings.TrimSpace(n.Turn.Report) != "" {
		words.say("Report, by the reporter model:")
		words.prose(reporterMargin, n.Turn.Report)
	}
	rest := "The rest is too long for a phone. Run: albert conversations show " + n.Turn.Conversation
	said, record := bounded(words, rest), bounded(receipt(*n.Turn), rest)
	for i := range record {
		record[i].Quiet = len(said) > 0
	}
	return append(said, record...)
}

func bounded(p page, rest string) []Outgoing {
	messages := p.messages()
	if len(messages) > maxParts {
		return append(messages[:maxParts], remark(rest)...)
	}
	return messages
}

func receipt(turn api.Turn) (p page) {
	if len(turn.Calls) == 0 {
		p.say("Receipt: no actions")
	} else {
		p.say("Receipt")
	}
	for _, call := range turn.Calls {
		p.call(call)
	}
	for _, notice := range turn.Notices {
		p.say("Notice: " + notice)
	}
	if turn.State == api.TurnStopped || turn.State == api.TurnFailed {
		p.say("Turn " + string(turn.State) + ". " + turn.Error)
	}
	if slices.ContainsFunc(turn.Calls, func(c api.Call) bool { return c.Changed > 0 && !c.Late }) {
		p.say("To take it back, run: albert undo " + turn.ID)
	}
	return p
}

// call puts the outcome and the verdict before the words that the model chose.
func (p *page) call(call api.Call) {
	status := string(call.Outcome)
	switch {
	case call.Approved:
		status += " [you approved]"
	case call.Verdict != "":
		status += " [" + call.Verdict + "]"
	}
	if call.Late {
		status += " [late, from an earlier turn]"
	}
	p.say("• " + status + " " + visible.Clip(call.Tool, 64) + " " + visible.Clip(call.Summary, 300))
	detail := func(label, text string) {
		if text != "" {
			p.say("– " + label + ": " + text)
		}
	}
	detail("reason", call.Reason)
	if call.Outcome != api.Done && call.Verdict != "allow" {
		detail("rule", call.Rule)
	}
	detail("remedy", call.Remedy)
	p.files(call.Files, call.Changed)
	for _, note := range call.Notes {
		detail("note", note)
	}
	if call.Proposal != "" {
		detail("proposal", "albert proposals show "+call.Proposal)
	}
}

func (p *page) files(files []api.File, changed int) {
	files = files[:min(len(files), maxFilesShown)]
	for _, file := range files {
		p.say("– " + file.Kind + ": " + file.Path)
	}
	if more := changed - len(files); more > 0 {
		p.say("– and " + wording.Plural(more, "more file"))
	}
}
