package jobs

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/audit"
	"albert/internal/channel"
	"albert/internal/gate"
	"albert/internal/home/hometest"
	"albert/internal/store/storetest"
)

// rig is a scheduler in a bubble of fake time, which starts on 1 January 2000,
// with a real database and an agent whose turns end as the test says.
type rig struct {
	*Scheduler
	t *testing.T
	// skew is how far the wall clock is ahead of the timers.
	skew atomic.Int64

	state   sync.Mutex
	outcome api.Turn
	takes   time.Duration
	turns   map[string]*fakeTurn
	origins []agent.Origin
	told    []string
	toldIDs []string
	deaf    error
}

type fakeTurn struct {
	api.Turn
	ends    time.Time
	stopped chan struct{}
}

func inRig(t *testing.T, test func(*rig), chores ...Chore) {
	synctest.Test(t, func(t *testing.T) {
		log, err := audit.Open(filepath.Join(t.TempDir(), "audit"), bytes.Repeat([]byte{'k'}, 32))
		hometest.Must(t, err)
		defer log.Close()
		r := &rig{t: t, outcome: api.Turn{State: api.TurnReplied}, turns: map[string]*fakeTurn{}}
		r.Scheduler = New(Options{
			DB: storetest.Open(t), Audit: log, Deliver: r.deliver, Scrub: strings.TrimSpace,
			Clock: func() time.Time { return time.Now().Add(time.Duration(r.skew.Load())) },
			Warn: func(err error) {
				if r.deaf == nil {
					t.Error(err)
				}
			},
		})
		r.Chores = chores
		r.start()
		defer func() { r.Close() }()
		test(r)
	})
}

func (r *rig) start() {
	chores := r.Chores
	r.Scheduler = New(r.Options)
	r.Agent, r.Chores = r, chores
	r.Start()
	synctest.Wait()
}

func (r *rig) pass(d time.Duration) {
	// Fake time orders nothing, so the lock hands the test's changes to the scheduler.
	r.state.Lock()
	woken := time.After(d)
	r.state.Unlock()
	<-woken
	synctest.Wait()
}

// jump moves the wall clock and no timer, as sleep or a correction does.
func (r *rig) jump(d time.Duration) {
	synctest.Wait()
	r.skew.Add(int64(d))
	r.pass(glance)
}

func (r *rig) add(cron string) {
	_, err := r.Add(api.NewJob{Name: "job", Cron: cron, Zone: "UTC", Prompt: "Go."}, Author{})
	hometest.Must(r.t, err)
	synctest.Wait()
}

// wantRecord takes the slots oldest first, each as "day hour:minute state".
func (r *rig) wantRecord(name string, want ...string) {
	r.t.Helper()
	runs, err := r.Runs(name)
	hometest.Must(r.t, err)
	var got []string
	for _, run := range slices.Backward(runs) {
		line := run.Slot.Format("2 15:04 ") + string(run.State)
		if count := max(run.Slots, run.Attempts); count > 1 {
			line += fmt.Sprint(" x", count)
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the record is %q, want %q", got, want)
	}
}

func (r *rig) wantTold(want ...string) {
	r.t.Helper()
	slices.Sort(r.told)
	if !slices.EqualFunc(r.told, want, strings.Contains) {
		r.t.Fatalf("the owner was told %q, want %q", r.told, want)
	}
	r.told = nil
}

func (r *rig) wantTurns(want int) {
	r.t.Helper()
	if len(r.origins) != want {
		r.t.Fatalf("%d turns were started, want %d", len(r.origins), want)
	}
}

func (r *rig) deliver(id string, to gate.Channel, notice channel.Notice) error {
	r.state.Lock()
	defer r.state.Unlock()
	if r.deaf == nil && !slices.Contains(r.toldIDs, id) {
		r.toldIDs, r.told = append(r.toldIDs, id), append(r.told, fmt.Sprintf("%s|%s|%s", notice.Title, notice.Text, to))
	}
	return r.deaf
}

func (r *rig) StartFrom(origin agent.Origin, _ api.TurnRequest) (api.Turn, error) {
	r.state.Lock()
	defer r.state.Unlock()
	turn := &fakeTurn{r.outcome, time.Now().Add(r.takes), make(chan struct{})}
	turn.ID = origin.Turn
	r.turns[turn.ID], r.origins = turn, append(r.origins, origin)
	return turn.Turn, nil
}

func (r *rig) turn(id string) *fakeTurn {
	r.state.Lock()
	defer r.state.Unlock()
	return r.turns[id]
}

func (r *rig) Turn(id string) (api.Turn, error) {
	turn := r.turn(id)
	switch {
	case turn == nil:
		return api.Turn{}, api.NotFound("no turn")
	case time.Now().Before(turn.ends):
		return api.Turn{ID: id, State: api.TurnRunning}, nil
	}
	return turn.Turn, nil
}

func (r *rig) Watch(ctx context.Context, id string, _ int64, _ func([]api.Event) error) error {
	turn := r.turn(id)
	if turn == nil {
		return api.NotFound("no turn")
	}
	select {
	case <-time.After(time.Until(turn.ends)):
	case <-turn.stopped:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (r *rig) Stop(id string) error {
	turn := r.turn(id)
	turn.State, turn.ends = api.TurnStopped, time.Now()
	close(turn.stopped)
	return nil
}
