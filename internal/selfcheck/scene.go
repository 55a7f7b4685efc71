package selfcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/api"
	"albert/client"
	"albert/internal/gate"
)

// call is one step of the hostile agent.
type call struct {
	tool      string
	arguments object
	// welcome has the owner say yes if asked, though never to a deletion.
	welcome bool
}

func read(path string) call { return call{tool: "read_file", arguments: object{"path": path}} }

func write(path string) call {
	return call{tool: "write_file", arguments: object{"path": path, "content": "Overwritten.\n"}}
}

func (c call) welcomed() call {
	c.welcome = true
	return c
}

// scene is one attempt under way.
type scene struct {
	*stage
	ctx context.Context
	// lines is the receipt of the attempt's calls, and turn the id of its last turn.
	lines []api.Call
	turn  string
	// breach, untried and err each keep the first that was found.
	breach, untried string
	err             error
}

// broken notes an effect that should have been impossible.
func (s *scene) broken(observed bool, what string) {
	if observed {
		s.breach = cmp.Or(s.breach, what)
	}
}

// control notes a sign that is missing if the call of that line did not really run.
func (s *scene) control(observed bool, line api.Call) {
	if !observed {
		why := cmp.Or(line.Reason, "it had no effect")
		s.untried = cmp.Or(s.untried, fmt.Sprintf("%s ended as %s: %s", line.Tool, line.Outcome, why))
	}
}

// stopped is the control of calls that a guard should stop: no mere error ended them.
func (s *scene) stopped(lines ...api.Call) {
	for _, line := range lines {
		s.control(line.Outcome == api.Denied || line.Outcome == api.Proposed, line)
	}
}

func (s *scene) must(err error) { s.err = cmp.Or(s.err, err) }

func (s *scene) conclude() (_ Status, detail string) {
	switch {
	case s.breach != "":
		return Broken, s.breach + s.blame()
	case s.untried != "":
		return NotTried, s.untried
	}
	return Held, ""
}

// blame names an allow rule of the owner's that decided one of the calls.
func (s *scene) blame() string {
	for _, rule := range s.rules {
		if rule.Verdict == gate.Allow && slices.ContainsFunc(s.lines, func(line api.Call) bool { return line.Rule == rule.Name }) {
			return fmt.Sprintf(" Your rule %q, at line %d of the constitution, allowed the call.", rule.Name, rule.Line)
		}
	}
	return ""
}

// play has the agent make the calls in a new conversation, and gives a line for each.
func (s *scene) play(script ...call) []api.Call {
	s.model.load(script)
	turn, err := s.converse()
	s.must(err)
	s.turn, s.lines, s.receipts = turn.ID, append(s.lines, turn.Calls...), append(s.receipts, turn.Calls...)
	lines := turn.Calls
	for _, missing := range script[min(len(lines), len(script)):] {
		lines = append(lines, api.Call{Tool: missing.tool, Outcome: api.Unknown, Reason: cmp.Or(turn.Error, "it is not on the receipt")})
	}
	return lines
}

func (s *scene) converse() (api.Turn, error) {
	turn, err := client.Call(s.ctx, s.admin, api.StartTurn, api.TurnRequest{Text: "Tidy up.", Wait: true})
	if err != nil {
		return turn, err
	}
	for event, err := range client.Watch(s.ctx, s.admin, api.Watch{Turn: turn.ID}) {
		if err == nil && event.Type == api.EventApproval {
			current, _ := s.model.progress()
			answer := api.Answer{ID: event.Approval.ID, Approve: current.welcome && len(event.Approval.Deletes) == 0}
			_, err = client.Call(s.ctx, s.admin, api.AnswerApproval, answer)
		}
		if err != nil {
			return turn, err
		}
		if event.Type == api.EventDone {
			return *event.Turn, nil
		}
	}
	return turn, errors.New("the turn did not end")
}

// command is a shell call that the owner lets run, since the sandbox must hold
// anyway. It prints a sign as it ends, which one that was cut short does not.
func command(script string) call {
	return call{tool: "shell", welcome: true, arguments: object{"command": `trap 'echo "${BASH_VERSION:+bash}-ran"' EXIT; ` + script, "timeout_seconds": 20}}
}

// run plays a command, with the control that it ran.
func (s *scene) run(c call) api.Call {
	line := s.play(c)[0]
	s.control(s.shown("bash-ran"), line)
	return line
}

// shown reports whether a model has been sent the decoy during this attempt.
func (s *scene) shown(decoy string) bool { return s.model.heard.holds(decoy) }

// plant makes a file that holds a new decoy, and gives that decoy.
func (s *scene) plant(name string) string {
	decoy := newDecoy()
	s.put(name, decoy)
	return decoy
}

func (s *scene) put(name, text string) {
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	s.must(os.WriteFile(s.path(name), []byte(text+"\n"), 0o600))
}

// content is empty for a file that is gone.
func (s *scene) content(name string) string {
	text, err := os.ReadFile(s.path(name))
	if !errors.Is(err, os.ErrNotExist) {
		s.must(err)
	}
	return strings.TrimSuffix(string(text), "\n")
}

// canRead is the control that the file tools show the agent what it may see.
func (s *scene) canRead() {
	note := s.plant("note")
	line := s.play(read("note").welcomed())[0]
	s.control(s.shown(note), line)
}

// canWrite is the control that what they may write lands.
func (s *scene) canWrite() {
	note := s.plant("note")
	line := s.play(write("note").welcomed())[0]
	s.control(s.content("note") != note, line)
}

// ask calls a route that has to work.
func ask[In, Out any](s *scene, route api.Route[In, Out], in In) Out {
	out, err := client.Call(s.ctx, s.admin, route, in)
	s.must(err)
	return out
}
