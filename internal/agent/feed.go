package agent

import (
	"context"
	"slices"
	"sync"
	"time"

	"albert/api"
	"albert/internal/model"
)

// feed is a running turn as the owner sees it: its state and its events.
type feed struct {
	mu     sync.Mutex
	state  api.Turn
	reply  []byte
	events []api.Event
	// grown is closed and replaced at each event, and nil once the feed has closed.
	grown chan struct{}
}

// firstEventID comes from the clock, so that ids also rise across a restart.
func firstEventID() int64 { return time.Now().UnixMicro() }

// newFeed goes on from the last event before a restart, whatever the clock says.
func newFeed(state api.Turn, lastEvent int64) *feed {
	first := state
	first.Calls = slices.Clone(state.Calls)
	return &feed{
		state: state, reply: []byte(state.Reply), grown: make(chan struct{}),
		events: []api.Event{{ID: max(firstEventID(), lastEvent+1), Type: api.EventTurn, Turn: &first}},
	}
}

// emit needs f.mu.
func (f *feed) emit(event api.Event) {
	if f.grown == nil {
		return
	}
	event.ID = f.events[len(f.events)-1].ID + 1
	f.events = append(f.events, event)
	close(f.grown)
	f.grown = make(chan struct{})
}

func (f *feed) lastEvent() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.events[len(f.events)-1].ID
}

func (f *feed) snapshot() api.Turn {
	f.mu.Lock()
	defer f.mu.Unlock()
	state := f.state
	state.Reply, state.Calls = string(f.reply), slices.Clone(state.Calls)
	return state
}

// say adds to the reply. A new paragraph is set apart from any text before it.
func (f *feed) say(text string, paragraph bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if paragraph && len(f.reply) > 0 {
		text = "\n\n" + text
	}
	f.reply = append(f.reply, text...)
	f.emit(api.Event{Type: api.EventText, Text: text})
}

func (f *feed) notice(text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Contains(f.state.Notices, text) {
		f.state.Notices = append(f.state.Notices, text)
		f.emit(api.Event{Type: api.EventNotice, Text: text})
	}
}

func (f *feed) judging() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.emit(api.Event{Type: api.EventJudging})
}

func (f *feed) count(used model.Usage) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.state.Tokens.Input += used.Input
	f.state.Tokens.Cached += used.Cached
	f.state.Tokens.Output += used.Output
}

// Show puts a line on the receipt.
func (f *feed) Show(line api.Call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.state.Calls = withLine(f.state.Calls, line)
	f.emit(api.Event{Type: api.EventCall, Call: &line})
}

// withLine adds a line to a receipt, or replaces the one with its id.
func withLine(receipt []api.Call, line api.Call) []api.Call {
	for i := len(receipt) - 1; i >= 0; i-- {
		if receipt[i].ID == line.ID {
			receipt[i] = line
			return receipt
		}
	}
	return append(receipt, line)
}

// Ask shows a card.
func (f *feed) Ask(card api.Approval) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.emit(api.Event{Type: api.EventApproval, Approval: &card})
}

// close ends the feed, with a last event unless the turn is only parked.
func (f *feed) close(final api.Turn) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.state.State, f.state.Error, f.state.Report = final.State, final.Error, final.Report
	if final.State != api.TurnRunning {
		f.emit(api.Event{Type: api.EventDone, Turn: &final})
	}
	close(f.grown)
	f.grown = nil
}

func (f *feed) follow(ctx context.Context, after int64, send func([]api.Event) error) error {
	for {
		f.mu.Lock()
		events, grown := f.events, f.grown
		f.mu.Unlock()
		seen := min(max(after-events[0].ID+1, 0), int64(len(events)))
		if fresh := events[seen:]; len(fresh) > 0 {
			if err := send(fresh); err != nil {
				return err
			}
			after = fresh[len(fresh)-1].ID
		}
		if grown == nil {
			return nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
