package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"albert/api"
	"albert/client"
	"albert/internal/terminal"
	"albert/internal/visible"
	"albert/internal/wording"
)

// errTerminated ends a command that was sent SIGTERM, once its turn has stopped.
var errTerminated = errors.New("stopped by SIGTERM")

// follower runs one turn: it draws the events, puts approvals to the owner,
// and stops the turn on Ctrl-C.
type follower struct {
	app    *app
	client *client.Client
	view   *terminal.View
	// console is nil when there is no terminal to ask on.
	console *terminal.Console
	// warns shows the status's warnings ahead of the turn.
	warns bool

	turn api.Turn
	// open holds the approvals not yet answered. While card is set, the first is on the screen.
	open []api.Approval
	seen map[string]bool
	card *openCard
	// halt is why the turn was told to stop, and refused gives a failure to tell it.
	halt    error
	refused chan error
}

// openCard is an approval that is waiting for a key.
type openCard struct {
	withdraw func()
	result   chan cardResult
}

type cardResult struct {
	answer terminal.Choice
	err    error
}

// run returns the turn as it ended. If the owner stopped it, the error is
// terminal.ErrInterrupted or errTerminated.
func (f *follower) run(ctx context.Context, request api.TurnRequest) (api.Turn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	signals, stopSignals := stopRequests()
	defer stopSignals()
	defer f.view.Pause()
	defer f.closeCard()
	f.seen, f.refused = map[string]bool{}, make(chan error, 1)
	events, failed := f.start(ctx, request)
	frames := time.NewTicker(terminal.FrameInterval)
	defer frames.Stop()
	for {
		var err error
		select {
		case event := <-events:
			if f.apply(ctx, event); event.Type == api.EventDone {
				return f.turn, f.halt
			}
		case result := <-f.cardResults():
			err = f.answer(ctx, result)
		case received := <-signals:
			err = f.stop(ctx, received)
		case <-frames.C:
			f.draw(ctx)
			frames.Reset(terminal.FrameInterval) // a slow frame must not starve the events
		case err = <-failed:
		case err = <-f.refused:
		}
		if err != nil {
			return f.turn, err
		}
	}
}

// start sends the message, and gives the turn and then its events.
func (f *follower) start(ctx context.Context, request api.TurnRequest) (<-chan api.Event, <-chan error) {
	events, failed := make(chan api.Event), make(chan error, 1)
	send := func(event api.Event) {
		select {
		case events <- event:
		case <-ctx.Done():
		}
	}
	go func() {
		turn, err := client.Call(ctx, f.client, api.StartTurn, request)
		if err != nil {
			failed <- err
			return
		}
		if f.warns {
			f.app.warnOfEdits(ctx, f.client) // while the model thinks
		}
		turn.Reply = "" // the events bring all of it
		send(api.Event{Type: api.EventTurn, Turn: &turn})
		for event, err := range client.Watch(ctx, f.client, api.Watch{Turn: turn.ID}) {
			if err != nil {
				failed <- fmt.Errorf("%w\n`albert conversations show %s` gives what came of the turn", err, turn.Conversation)
				return
			}
			send(event)
		}
	}()
	return events, failed
}

// warnOfEdits points out sealed files whose edits are not in force. An orchestrator
// that has begun to drain gives no status, and that must not hold up the command.
func (a *app) warnOfEdits(ctx context.Context, c *client.Client) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	status, _ := client.Call(ctx, c, api.GetStatus, api.None{})
	a.warnOf(status.Warnings)
}

func (f *follower) apply(ctx context.Context, event api.Event) {
	f.view.Apply(event)
	switch {
	case event.Approval != nil:
		f.await(*event.Approval)
	case event.Call != nil:
		f.settle(*event.Call)
	case event.Turn != nil:
		if f.turn.ID == "" && f.halt != nil { // Ctrl-C came before the turn had an id
			go f.requestStop(ctx, event.Turn.ID)
		}
		f.turn = *event.Turn
		for _, call := range f.turn.Calls {
			f.settle(call)
		}
	}
}

// await queues an approval. A restart can announce the same one again.
func (f *follower) await(approval api.Approval) {
	if f.seen[approval.ID] {
		return
	}
	f.seen[approval.ID] = true
	f.forget(approval.Call)
	if f.console != nil {
		f.open = append(f.open, approval)
		return
	}
	f.view.Pause()
	f.app.warnf("Waiting for your approval: %s\nRead it with `albert approvals show %s`, then `approve` or `deny` it.\n",
		visible.Line(approval.Tool+" "+brief(approval.Summary)), approval.ID)
}

func (f *follower) settle(call api.Call) {
	if call.Outcome != api.Waiting && call.Outcome != api.Held {
		f.forget(call.ID)
	}
}

// forget drops a call's approval, and closes its card.
func (f *follower) forget(call string) {
	if len(f.open) > 0 && f.open[0].Call == call {
		f.closeCard()
	}
	f.open = slices.DeleteFunc(f.open, func(approval api.Approval) bool { return approval.Call == call })
}

func (f *follower) draw(ctx context.Context) {
	switch {
	case f.card != nil:
	case len(f.open) == 0 || f.halt != nil:
		f.view.Draw()
	default:
		f.view.Pause()
		ctx, withdraw := context.WithCancel(ctx)
		card, approval := &openCard{withdraw, make(chan cardResult, 1)}, f.open[0]
		f.card = card
		go func() {
			answer, err := f.console.Ask(ctx, approval)
			card.result <- cardResult{answer, err}
		}()
	}
}

func (f *follower) cardResults() <-chan cardResult {
	if f.card == nil {
		return nil
	}
	return f.card.result
}

func (f *follower) closeCard() {
	if f.card != nil {
		f.card.withdraw()
		<-f.card.result
		f.card = nil
	}
}

func (f *follower) answer(ctx context.Context, result cardResult) error {
	f.card.withdraw()
	card := f.open[0]
	f.card, f.open = nil, f.open[1:]
	if result.err != nil { // Ctrl-C, or the terminal is gone
		return f.stop(ctx, os.Interrupt)
	}
	if err := f.choose(ctx, card, result.answer); err != nil {
		if result.answer.Edit {
			f.open = slices.Insert(f.open, 0, card)
		}
		terminal.NewScreen(f.app.err).Note("Your answer was not taken", err.Error())
	}
	f.dropClosed(ctx)
	return nil
}

// dropClosed spares the owner the cards that a grant has settled, or that were answered elsewhere.
func (f *follower) dropClosed(ctx context.Context) {
	if len(f.open) == 0 {
		return
	}
	open, err := client.Call(ctx, f.client, api.ListApprovals, api.None{})
	if err != nil {
		return // a closed card only refuses its answer
	}
	f.open = slices.DeleteFunc(f.open, func(card api.Approval) bool {
		closed := !slices.ContainsFunc(open, func(other api.Approval) bool { return other.ID == card.ID })
		if closed {
			delete(f.seen, card.ID) // it is back after a restart
		}
		return closed
	})
}

func (f *follower) choose(ctx context.Context, card api.Approval, choice terminal.Choice) error {
	if !choice.Edit {
		return f.app.choose(ctx, f.client, card, choice)
	}
	return f.console.Lend(func(keyboard *os.File) error {
		onTerminal := app{home: f.app.home, in: keyboard, out: f.app.err, err: f.app.err}
		return onTerminal.choose(ctx, f.client, card, choice)
	})
}

// stop asks for the turn to end. The second time, it gives up waiting for that.
func (f *follower) stop(ctx context.Context, received os.Signal) error {
	if f.halt != nil {
		return f.halt
	}
	f.halt = terminal.ErrInterrupted
	if received == syscall.SIGTERM {
		f.halt = errTerminated
	}
	f.closeCard()
	f.view.Stopping()
	if f.turn.ID != "" {
		go f.requestStop(ctx, f.turn.ID)
	}
	return nil
}

func (f *follower) requestStop(ctx context.Context, turn string) {
	_, err := client.Call(ctx, f.client, api.StopTurn, api.Ref{ID: turn})
	if _, answered := errors.AsType[*api.Error](err); err != nil && !answered { // a refusal means that it has ended
		f.refused <- fmt.Errorf("stop turn %s: %w", turn, err)
	}
}

// ended reports whether a turn came to its end, and so has a receipt.
func ended(turn api.Turn) bool { return turn.State != "" && turn.State != api.TurnRunning }

// unfinished is the error of a turn that ended without a reply.
func unfinished(turn api.Turn) error {
	if turn.State == api.TurnReplied {
		return nil
	}
	return errors.New(wording.Because("the turn "+string(turn.State), visible.Line(turn.Error)))
}
