package terminal

import (
	"fmt"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/visible"
	"albert/internal/wording"
)

// The margins that mark each line of a model's text as that model's.
var (
	agentMargin    = span{"│ ", cyan}
	reporterMargin = span{"┆ ", magenta}
)

const marginWidth = 2

// voice puts a model's Markdown behind its margin. A file or pipe gets the
// Markdown as it was written.
func voice(margin span, text string, limit int) []line {
	if limit == unbounded {
		return behind(margin, margin, proseLines(strings.Trim(text, "\r\n"), plain))
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return behind(margin, margin, renderMarkdown(text, limit-marginWidth))
}

// receipt is what code says under a reply.
func receipt(turn api.Turn, limit int) []line {
	lines := []line{{bold.of("Receipt")}}
	if len(turn.Calls) == 0 {
		lines[0] = append(lines[0], plain.of(": no actions"))
	}
	for _, call := range turn.Calls {
		lines = append(lines, hang(outcomeLabel(call.Outcome), callSubject(call), limit)...)
		lines = append(lines, behind(blank(4), blank(4), callDetails(call, limit-4))...)
	}
	if strings.TrimSpace(turn.Report) != "" {
		lines = append(lines, line{bold.of("Report"), dim.of(", by the reporter model")})
		lines = append(lines, voice(reporterMargin, turn.Report, limit)...)
	}
	for _, notice := range turn.Notices {
		lines = append(lines, remark(yellow.of("Notice: "), notice, limit)...)
	}
	return lines
}

func remark(label span, text string, limit int) []line {
	return hang(label, line{plain.of(text)}, limit)
}

func outcomeLabel(outcome api.Outcome) span {
	look := yellow
	switch outcome {
	case api.Done:
		look = green
	case api.Failed, api.Denied:
		look = red
	case api.Running:
		look = cyan
	default:
	}
	return look.of(fmt.Sprintf("  %-9s", outcome))
}

// callSubject puts the verdict before the words that the model chose, so that
// those cannot pass for it.
func callSubject(call api.Call) line {
	var marks []string
	switch {
	case call.Approved:
		marks = append(marks, "you approved")
	case call.Verdict != "":
		marks = append(marks, call.Verdict)
	}
	if call.Late {
		marks = append(marks, "late, from an earlier turn")
	}
	var subject line
	if len(marks) > 0 {
		subject = line{dim.of("[" + strings.Join(marks, "; ") + "] ")}
	}
	subject = append(subject, bold.of(visible.Clip(call.Tool, 64)))
	if call.Summary != "" {
		subject = append(subject, plain.of(" "+visible.Clip(call.Summary, 300)))
	}
	return subject
}

func callDetails(call api.Call, limit int) []line {
	var lines []line
	detail := func(label, text string) {
		if text != "" {
			lines = append(lines, remark(dim.of(label+": "), text, limit)...)
		}
	}
	if call.Answer != "" {
		lines = append(lines, line{dim.of("the reader model's answer, for you alone:")})
		lines = append(lines, voice(reporterMargin, call.Answer, limit)...)
	}
	detail("reason", call.Reason)
	if call.Outcome != api.Done && call.Verdict != "allow" {
		detail("rule", call.Rule)
	}
	detail("remedy", call.Remedy)
	lines = append(lines, fileLines(api.Change{Files: call.Files, Groups: call.Groups, Changed: call.Changed}, asDone, limit)...)
	for _, note := range call.Notes {
		detail("note", note)
	}
	if call.Proposal != "" {
		detail("proposal", "albert proposals show "+call.Proposal)
	}
	return lines
}

// footer gives a turn's cost, and the way to take it back.
func footer(turn api.Turn, limit int) []line {
	used := turn.Tokens
	lines := []line{{dim.of(fmt.Sprintf("Tokens: %s fresh, %s cached, %s output",
		wording.Count(used.Input), wording.Count(used.Cached), wording.Count(used.Output)))}}
	if slices.ContainsFunc(turn.Calls, func(c api.Call) bool { return len(c.Files) > 0 && !c.Late }) {
		lines = append(lines, line{dim.of("Undo: albert undo " + turn.ID)})
	}
	return wrapAll(lines, limit)
}

// Note prints one remark of Albert's own, which may quote untrusted text.
func (s *Screen) Note(label, text string) { s.print(remark(yellow.of(label+": "), text, s.width())...) }

// Hint prints one quiet line of Albert's own.
func (s *Screen) Hint(text string) { s.print(line{dim.of(text)}.wrap(s.width())...) }

// Turn prints a past turn, with the owner's message.
func (s *Screen) Turn(turn api.Turn) {
	limit := s.width()
	lines := message(turn.Text, limit)
	for _, name := range turn.Attachments {
		lines = append(lines, remark(dim.of("  attached: "), name, limit)...)
	}
	lines = slices.Concat(lines, voice(agentMargin, turn.Reply, limit), receipt(turn, limit))
	if turn.State != api.TurnReplied {
		lines = append(lines, remark(yellow.of("Turn "+string(turn.State)+". "), turn.Error, limit)...)
	}
	s.print(append(lines, nil)...)
}

// Call prints one line of a receipt, with its details.
func (s *Screen) Call(call api.Call) {
	s.print(receipt(api.Turn{Calls: []api.Call{call}}, s.width())...)
}
