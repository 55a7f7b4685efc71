package dispatch

import (
	"encoding/json"
	"fmt"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/gate"
)

// The kinds of a call's audit entries. The first is always a kindCall.
const (
	kindCall     = "call"
	kindApproval = "approval"
	kindRun      = "run"
	kindChange   = "change"
	kindResult   = "result"
)

// entry is the detail of a call's audit entry.
type entry struct {
	Line api.Call `json:"call"`
	// Gate is what the gate was given.
	Gate *gate.Call `json:"gate,omitempty"`
	Ran  bool       `json:"ran,omitempty"`
	// Text is what the agent was told.
	Text   string      `json:"result,omitempty"`
	Answer *api.Answer `json:"answer,omitempty"`
}

// record puts a call's line in the audit log, then on the receipt. The receipt
// gets it even if the log does not, and the error then ends the turn.
func (d *Dispatcher) record(c *call, kind string) error {
	detail := entry{}
	if kind == kindResult {
		detail.Text = c.text
	}
	return d.append(c, kind, detail)
}

func (d *Dispatcher) recordAnswer(c *call, answer api.Answer) error {
	answer.ID = c.shown.ID
	return d.append(c, kindApproval, entry{Answer: &answer})
}

func (d *Dispatcher) append(c *call, kind string, detail entry) error {
	detail.Line, detail.Ran = c.line, c.ran
	if c.recorded || c.request.Again {
		detail.Line.Arguments = nil
	}
	if !c.recorded {
		kind, c.recorded = kindCall, true
		if c.action.Run != nil {
			asked := c.gateCall(c.action.Effects)
			detail.Gate = &asked
		}
	}
	_, err := d.Audit.Append(audit.Entry{
		Kind: kind, Conversation: c.turn.Conversation, Turn: c.turn.ID, Call: c.line.ID, Tool: loggedName(c),
		Verdict: c.line.Verdict, Rule: c.line.Rule, Outcome: string(c.line.Outcome), Summary: c.line.Summary,
	}, detail)
	c.turn.Host.Show(c.line)
	if err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

// loggedName keeps text that a model made up out of the log's clear fields.
func loggedName(c *call) string {
	if c.tool == nil {
		return "unknown"
	}
	return c.tool.Name
}

// Receipt reads a turn's receipt back from the entries after seq, as a crash
// left it: a call that began and has no outcome on record is unknown.
func Receipt(log *audit.Log, seq int64, turn string) ([]api.Call, error) {
	lines := []api.Call{}
	places := map[string]int{}
	var damage error
	for record, err := range log.Since(seq) {
		if err != nil {
			damage = err
			continue
		}
		if record.Turn != turn || record.Call == "" {
			continue
		}
		var detail entry
		if err := json.Unmarshal(record.Detail, &detail); err != nil {
			return lines, err
		}
		line := interrupted(detail)
		if at, seen := places[line.ID]; seen {
			if string(line.Arguments) == "null" {
				line.Arguments = lines[at].Arguments
			}
			lines[at] = line
		} else {
			places[line.ID], lines = len(lines), append(lines, line)
		}
	}
	return lines, damage
}

func interrupted(last entry) api.Call {
	line := last.Line
	switch line.Outcome {
	case api.Running:
		line.Outcome, line.Reason = api.Unknown, "Albert went down while this ran. It will not be repeated."
		line.Remedy = "Check whether it took effect; `albert changes` lists what landed."
	case api.Waiting, api.Held:
		line.Outcome, line.Reason = api.Denied, "Albert went down before the owner answered."
		if last.Ran {
			line.Outcome, line.Notes = api.Failed, append(line.Notes, ranAnyway)
		}
	default:
	}
	return line
}

// Drop ends a queued or held call that will never run.
func (d *Dispatcher) Drop(turn *Turn, request Request, decision gate.Decision) (Result, error) {
	c := d.validate(turn, request)
	if !c.ended() {
		d.putToGate(c, turn.Labels)
	}
	c.recorded = true
	c.deny(decision)
	err := d.record(c, kindResult)
	return Result{Line: c.line, Text: c.text}, err
}
