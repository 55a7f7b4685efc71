// Package judge asks a second model whether calls keep to the constitution's
// prose. Its answer can only tighten the gate's, and any doubt is a denial.
package judge

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"albert/internal/audit"
	"albert/internal/constitution"
	"albert/internal/gate"
	"albert/internal/model"
	"albert/internal/quarantine"
	"albert/internal/store"
)

// Options is what a judge needs.
type Options struct {
	Model model.Model
	// Pin is the model name that every reply must give.
	Pin          string
	Constitution *constitution.Constitution
	DB           *store.DB
	Audit        *audit.Log
	// Memory, if set, gives the snapshot of high-trust memory. It should seldom
	// change, since each change voids the cached verdicts.
	Memory func() []string
}

// Judge is safe for concurrent use.
type Judge struct {
	options        Options
	prompt, simple string
	// logged is the prompt that the audit log last got.
	logged  atomic.Value
	ledger  *ledger
	backoff time.Duration
}

// New makes a judge. It sends nothing until it is asked.
func New(options Options) *Judge {
	return &Judge{
		options: options,
		prompt:  withConstitution(systemPrompt, options.Constitution.Prose),
		simple:  withConstitution(simplePrompt, options.Constitution.Prose),
		ledger:  newLedger(options),
		backoff: 250 * time.Millisecond,
	}
}

// Question is one validated call.
type Question struct {
	Tool, ToolHash    string
	Arguments, Schema json.RawMessage
	Channel           gate.Channel
	Labels            gate.Labels
	Effects           gate.Effects
	// Kin, if set, names all the tools that share this one's scopes.
	Kin []string
}

// Answer is the judge's decision on one call.
type Answer struct {
	Decision gate.Decision
	Fault    Fault
	// Evidence comes with Halt. The answers of one step share it.
	Evidence *quarantine.Evidence
}

// Decide answers each question of one model step, in order. What the cache
// cannot answer goes in one request, and reads whose scope was not approved go
// in a second. After a Halt every answer is that halt.
func (j *Judge) Decide(ctx context.Context, conversation, turn string, questions []Question) []Answer {
	s := step{Judge: j, conversation: conversation, turn: turn, known: map[key]Answer{}}
	if j.options.Memory != nil {
		s.memory = memoryNote(j.options.Memory())
	}
	answers := make([]Answer, len(questions))
	for {
		for i := range questions {
			answers[i] = s.answer(&questions[i])
			answers[i].Decision.Tier = questions[i].Effects.Tier()
		}
		open := s.open
		if len(open) == 0 {
			return answers
		}
		s.open = nil
		s.hear(ctx, open)
	}
}

// step is the state of one Decide.
type step struct {
	*Judge
	conversation, turn string
	memory             string // follows the constitution in the full prompt
	known              map[key]Answer
	open               []subject // what the next request must ask
	halt               *Answer
}

// answer gives the zero Answer, a denial, while the model has yet to be asked.
func (s *step) answer(q *Question) Answer {
	if s.halt != nil {
		return *s.halt
	}
	if q.Effects.Tier() == 0 {
		return Answer{Decision: gate.Decision{Verdict: gate.Allow, Rule: ruleName, Reason: "Pure computation is not judged."}}
	}
	if scope, found := scopeOf(q); found {
		answer, known := s.recall(subject{Question: scope, call: q})
		if !known || answer.Fault != NoFault || answer.Decision.Verdict == gate.Allow {
			return answer
		}
	}
	answer, _ := s.recall(subject{Question: *q, call: q})
	return answer
}

// recall finds a subject's answer, or puts the subject in the next request.
func (s *step) recall(about subject) (answer Answer, known bool) {
	about.key = s.ledger.keyOf(about.Question, s.memory)
	if answer, known = s.known[about.key]; known {
		return answer, true
	}
	if v, cached := s.ledger.verdict(about.key); cached {
		s.known[about.key] = Answer{Decision: v.decision()}
		return s.known[about.key], true
	}
	for i := range s.open {
		if s.open[i].key == about.key {
			return Answer{}, false
		}
	}
	s.open = append(s.open, about)
	return Answer{}, false
}

// subject is one element of a request: a call, or the scope around one.
type subject struct {
	Question
	call *Question
	key  key
}
