// Package orchestrator starts the trusted process, restarts it and drains it.
package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"albert/internal/home"
	"albert/internal/sandbox"
	"albert/internal/setup"
	"albert/internal/visible"
	"albert/internal/webui"
)

// restartPatience bounds how long a running step can keep the old rules in force.
const restartPatience = 2 * time.Minute

// Options say how an orchestrator runs.
type Options struct {
	// Web also serves the web UI. It marks an orchestrator that is here to stay.
	Web bool
	// Log, if set, gets what no request can be told.
	Log io.Writer
	// Backend, if set, takes the place of the config's. No setting or command sets it.
	Backend func() sandbox.Backend
}

// Orchestrator holds the home folder's lock and runs one core after another.
type Orchestrator struct {
	options Options
	web     webui.UI
	restart chan struct{}
	closing chan struct{}
	failed  chan error
	// hurry ends when Close has run out of patience.
	hurry    context.Context
	giveUp   context.CancelFunc
	finished chan struct{}
	err      error // set before finished closes
}

// Start opens the sockets of a set-up whose seal holds. It returns
// home.ErrLocked if another orchestrator has that home.
func Start(sealed *setup.Sealed, options Options) (*Orchestrator, error) {
	unlock, err := home.Lock(sealed.Dir)
	if err != nil {
		return nil, err
	}
	o := &Orchestrator{
		options: options, restart: make(chan struct{}, 1), closing: make(chan struct{}, 1),
		failed: make(chan error, 1), finished: make(chan struct{}),
	}
	first, err := o.open(sealed)
	if err != nil {
		o.web.Close()
		unlock()
		return nil, err
	}
	o.hurry, o.giveUp = context.WithCancel(context.Background())
	go func() {
		o.err = o.run(first)
		o.web.Close()
		unlock()
		close(o.finished)
	}()
	return o, nil
}

// run never reloads a rule into a running core: it drains that core, checks the
// seal and builds the next one from nothing.
func (o *Orchestrator) run(running *core) error {
	for {
		select {
		case <-o.closing:
			return running.close(o.hurry, false)
		case <-o.restart:
		}
		patience, cancel := context.WithTimeout(o.hurry, restartPatience)
		if err := running.close(patience, true); err != nil {
			o.warn(err)
		}
		cancel()
		// The one restart serves every request that the old core took.
		select {
		case <-o.restart:
		default:
		}
		var err error
		if running, err = o.open(running.sealed); err != nil {
			o.failed <- fmt.Errorf("the restart failed: %w", err)
			return nil
		}
	}
}

// Close lets running turns finish, and stops them if ctx ends first.
func (o *Orchestrator) Close(ctx context.Context) error {
	signal(o.closing)
	defer context.AfterFunc(ctx, o.giveUp)()
	<-o.finished
	return o.err
}

// Done gives an error if a restart failed, after which nothing is served.
func (o *Orchestrator) Done() <-chan error { return o.failed }

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (o *Orchestrator) warn(err error) {
	if o.options.Log != nil && !errors.Is(err, context.Canceled) {
		_, _ = fmt.Fprintln(o.options.Log, "albert:", visible.Text(err.Error()))
	}
}
