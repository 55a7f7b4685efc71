package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"albert/internal/alert"
	"albert/internal/conversation"
	"albert/internal/judge"
	"albert/internal/memory"
	"albert/internal/server"
	memorytool "albert/internal/tool/memory"
)

func (c *core) memory() *memory.Book {
	if c.book == nil {
		c.book = memory.Open(c.db, c.audit)
		c.book.Settle = c.witness.Settle
	}
	return c.book
}

// memorySnapshot leaves the judge with the constitution alone if the store fails.
func (c *core) memorySnapshot() []string {
	facts, err := c.memory().Snapshot()
	if err != nil {
		c.warn(fmt.Errorf("read memory for the judge: %w", err))
	}
	return facts
}

func (c *core) memoryKeeper() *memorytool.Keeper {
	return &memorytool.Keeper{
		Book: c.memory(), Conversations: conversation.Store{DB: c.db}, Policy: c.dispatcher.Policy, Judge: c.judgeMemories,
	}
}

// judgeMemories asks the judge outside any call. A halt keeps its evidence, and
// ends no conversation: one stored entry could then end them all.
func (c *core) judgeMemories(ctx context.Context, talk, turn string, questions []judge.Question) []judge.Answer {
	d := c.dispatcher
	answers := d.Judge.Decide(ctx, talk, turn, questions)
	if halt := answers[0]; halt.Fault == judge.Halt {
		_, unkept := d.Quarantine(*halt.Evidence)
		_, unraised := d.Alerts.Raise(alert.Judge, "memory", talk, "The judge's replies about a memory kept coming back malformed, "+
			"which may be an attack, so it was not used. `albert-forensics list` gives the evidence.")
		if err := errors.Join(unkept, unraised); err != nil {
			c.warn(err)
		}
	}
	return answers
}

func memoryTools(c *core) (feature, error) {
	book := c.memory()
	c.housekeeping("memory-expiry", 24*time.Hour, book.Tidy)
	return feature{tools: c.memoryKeeper().Tools(), routes: func(s *server.Server, mux *http.ServeMux) { s.ServeMemory(mux, book) }}, nil
}
