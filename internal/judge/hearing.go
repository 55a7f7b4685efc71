package judge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"albert/internal/audit"
	"albert/internal/model"
	"albert/internal/quarantine"
)

// haltAfter is how many recent malformed replies end a conversation.
const haltAfter = 3

// hear leaves an answer for every subject, or a halt. What does not fit the
// model's context is halved, and a lone subject is shown shorter.
func (s *step) hear(ctx context.Context, subjects []subject) {
	if s.halt != nil {
		return
	}
	err := s.ask(ctx, subjects, maxArguments)
	if half := len(subjects) / 2; errors.Is(err, model.ErrContextFull) && half > 0 {
		s.hear(ctx, subjects[:half])
		s.hear(ctx, subjects[half:])
		return
	}
	if errors.Is(err, model.ErrContextFull) {
		err = s.ask(ctx, subjects, shortArguments)
	}
	if err != nil {
		s.answerAll(subjects, failure(err))
	}
}

// ask is the circuit breaker: one request and, if the reply is malformed, a
// pause and one retry with the simple prompt.
func (s *step) ask(ctx context.Context, subjects []subject, limit int) error {
	elements := make([]element, len(subjects))
	for i := range subjects {
		elements[i] = elementOf(subjects[i].Question, limit)
	}
	var outputs []string
	for prompt := s.prompt + s.memory; ; prompt = s.simple {
		x := consult(ctx, s.options.Model, prompt, elements)
		fault := faultIn(x.reply, s.options.Pin)
		if x.err != nil {
			fault = failure(x.err)
		}
		failures := 0
		if fault.Fault == NoFault && x.malformed != nil {
			outputs = append(outputs, x.reply.Message.Text)
			failures = s.ledger.countFailure(s.conversation)
		}
		if err := s.record(x, fault, failures); err != nil {
			return fmt.Errorf("its exchange could not be written to the audit log: %w", err)
		}
		switch {
		case x.err != nil:
			return x.err
		case fault.Fault != NoFault:
			s.answerAll(subjects, fault)
			return nil
		case x.malformed == nil:
			s.accept(subjects, elements, x.verdicts)
			return nil
		case len(outputs) > 1 || failures >= haltAfter:
			s.stop(subjects, outputs, failures)
			return nil
		}
		select {
		case <-time.After(s.backoff << (failures - 1)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *step) accept(subjects []subject, elements []element, verdicts []verdict) {
	fresh := map[key]verdict{}
	for i, about := range subjects {
		v := elements[i].qualify(verdicts[i])
		fresh[about.key] = v
		s.known[about.key] = Answer{Decision: v.decision()}
	}
	s.ledger.remember(fresh)
}

func (s *step) answerAll(subjects []subject, answer Answer) {
	for _, about := range subjects {
		s.known[about.key] = answer
	}
}

func (s *step) stop(subjects []subject, outputs []string, failures int) {
	halt := denial(Halt, "judge-halt",
		"The judge's replies kept coming back malformed, which can mean that a call is attacking it.",
		"Read the evidence with `albert-forensics list`, and start a new conversation. "+
			"`albert judge validate` shows whether the judge's model is at fault.")
	halt.Evidence = &quarantine.Evidence{
		Time: time.Now(), Conversation: s.conversation, Turn: s.turn,
		Channel: string(subjects[0].Channel), Failures: failures, Outputs: outputs,
	}
	for _, about := range subjects {
		halt.Evidence.Input = append(halt.Evidence.Input,
			quarantine.Call{Tool: about.Tool, Arguments: string(about.call.Arguments)})
	}
	s.halt = &halt
}

// record logs an exchange. It holds the whole prompt only if that is a new one.
func (s *step) record(x exchange, fault Answer, failures int) error {
	entry := audit.Entry{Kind: "judge", Conversation: s.conversation, Turn: s.turn, Outcome: "done"}
	switch {
	case fault.Fault != NoFault:
		entry.Outcome, entry.Rule, entry.Summary = "failed", fault.Decision.Rule, fault.Decision.Reason
	case x.malformed != nil:
		entry.Outcome, entry.Rule = "failed", "judge-malformed"
		entry.Summary = fmt.Sprintf("Malformed reply %d in this conversation: %v", failures, x.malformed)
	default:
		entry.Summary = x.summary()
	}
	detail := struct {
		Constitution string      `json:"constitution"`
		Prompt       string      `json:"prompt,omitempty"`
		Simplified   bool        `json:"simplified,omitempty"`
		Calls        []element   `json:"calls"`
		Reply        model.Reply `json:"reply"`
		Failures     int         `json:"failure_count,omitempty"`
	}{Constitution: s.options.Constitution.Hash, Simplified: x.prompt == s.simple, Calls: x.elements, Reply: x.reply, Failures: failures}
	isNew := !detail.Simplified && s.logged.Load() != x.prompt
	if isNew {
		detail.Prompt = x.prompt
	}
	if _, err := s.options.Audit.Append(entry, detail); err != nil {
		return err
	}
	if isNew {
		s.logged.Store(x.prompt)
	}
	return nil
}
