// Package usage counts tokens and holds the agent to the daily budget.
package usage

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"albert/api"
	"albert/internal/model"
	"albert/internal/store"
)

// ErrBudget means that today's tokens are spent.
var ErrBudget = errors.New("today's token budget is spent")

// Meter counts the tokens of every model.
type Meter struct {
	DB     *store.DB
	Budget int

	mu    sync.Mutex
	day   string // the day that spent belongs to
	spent int
}

type tallyKey struct{}

// WithTally has tally hear of every metered request made under the context.
func WithTally(ctx context.Context, tally func(model.Usage)) context.Context {
	return context.WithValue(ctx, tallyKey{}, tally)
}

// Count meters a model that serves a step which is already under way.
func (m *Meter) Count(role string, inner model.Model) model.Model {
	return metered{meter: m, role: role, inner: inner}
}

// Limit meters a model and refuses its requests once the budget is spent.
func (m *Meter) Limit(role string, inner model.Model) model.Model {
	return metered{meter: m, role: role, inner: inner, limited: true}
}

type metered struct {
	meter   *Meter
	role    string
	inner   model.Model
	limited bool
}

func (m metered) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	spent, err := m.meter.Today()
	if err != nil {
		return model.Reply{}, err
	}
	if m.limited && spent >= m.meter.Budget {
		return model.Reply{}, fmt.Errorf("%w (%d of %d); it starts afresh at midnight, or raise daily_tokens with `albert config`",
			ErrBudget, spent, m.meter.Budget)
	}
	reply, err := m.inner.Complete(ctx, request)
	if err != nil {
		return reply, err
	}
	used := reply.Usage
	if used == (model.Usage{}) {
		// A server that reports no use must not be a way round the budget.
		used = model.Usage{Input: request.Tokens(), Output: reply.Message.Tokens()}
	}
	if tally, ok := ctx.Value(tallyKey{}).(func(model.Usage)); ok {
		tally(used)
	}
	return reply, m.meter.add(m.role, used)
}

func today() string { return time.Now().Format(time.DateOnly) }

// Today gives the tokens that count against today's budget.
func (m *Meter) Today() (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if day := today(); day != m.day {
		err := m.DB.QueryRow(`SELECT coalesce(sum(input + output + cached / 10), 0) FROM usage WHERE day = ?`, day).Scan(&m.spent)
		if err != nil {
			return 0, err
		}
		m.day = day
	}
	return m.spent, nil
}

func (m *Meter) add(role string, used model.Usage) error {
	input, cached, output := max(used.Input, 0), max(used.Cached, 0), max(used.Output, 0)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent += input + output + cached/10
	_, err := m.DB.Exec(`INSERT INTO usage (day, role, requests, input, cached, output) VALUES (?, ?, 1, ?, ?, ?)
		ON CONFLICT DO UPDATE SET requests = requests + 1, input = input + excluded.input,
			cached = cached + excluded.cached, output = output + excluded.output`, today(), role, input, cached, output)
	if err != nil {
		return fmt.Errorf("record token use: %w", err)
	}
	return nil
}

// Days gives the last 90 days that had any use, newest first.
func (m *Meter) Days() ([]api.DayUsage, error) {
	return store.List(m.DB, func(d *api.DayUsage) []any {
		return []any{&d.ID, &d.Day, &d.Role, &d.Requests, &d.Tokens.Input, &d.Tokens.Cached, &d.Tokens.Output}
	}, `SELECT day || '/' || role, day, role, requests, input, cached, output FROM usage
		WHERE day IN (SELECT DISTINCT day FROM usage ORDER BY day DESC LIMIT 90) ORDER BY day DESC, role`)
}
