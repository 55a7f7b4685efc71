package cli

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"albert/client"
	"albert/internal/home"
	"albert/internal/orchestrator"
	"albert/internal/setup"
)

// connect gives the running orchestrator, or one that lives until release.
func (a *app) connect(ctx context.Context) (c *client.Client, release func(), err error) {
	return a.connectWith(ctx, orchestrator.Options{})
}

func (a *app) connectWith(ctx context.Context, options orchestrator.Options) (*client.Client, func(), error) {
	h := &host{app: a, options: options, sealed: a.unlocked}
	c, ok := a.running(ctx)
	c.Revive, c.Patience = h.revive, time.Minute
	if !ok {
		if err := h.revive(ctx); err != nil {
			return nil, nil, err
		}
	}
	return c, h.release, nil
}

// host runs an orchestrator inside a command whenever nobody else does. That
// can be in mid-command, if the one in use belonged to a command that has ended.
type host struct {
	app     *app
	options orchestrator.Options

	mu     sync.Mutex // guards the fields below
	sealed *setup.Sealed
	own    *orchestrator.Orchestrator
}

// revive starts an orchestrator, unless one is on its way.
func (h *host) revive(context.Context) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.own != nil {
		select {
		case <-h.own.Done(): // its restart failed, and opening again says why
			h.own = nil
		default:
			return nil
		}
	}
	if err := h.open(); err != nil {
		return err
	}
	if err := h.start(); !errors.Is(err, home.ErrLocked) {
		return err
	}
	return nil
}

// open checks the seal afresh each time, and asks for a passphrase only once.
func (h *host) open() error {
	open := func() (*setup.Sealed, error) { return setup.Open(h.app.home, h.app.passphrase) }
	if h.sealed != nil {
		open = h.sealed.Reload
	}
	sealed, err := open()
	if err == nil {
		h.sealed = sealed
	}
	return err
}

func (h *host) start() (err error) {
	h.own, err = orchestrator.Start(h.sealed, h.options)
	return err
}

func (h *host) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.own == nil {
		return
	}
	signals, stopSignals := stopRequests()
	defer stopSignals()
	if err := h.app.drain(h.own, signals); err != nil {
		h.app.warnf("albert: %v\n", err)
	}
}

// drain closes an orchestrator once its turns have ended. A signal stops them.
func (a *app) drain(o *orchestrator.Orchestrator, signals <-chan os.Signal) error {
	ctx, stopTurns := context.WithCancel(context.Background())
	defer stopTurns()
	go func() {
		select {
		case <-signals:
			stopTurns()
		case <-ctx.Done():
		}
	}()
	defer a.ifSlow("Waiting for running turns to end. Ctrl-C stops them.")()
	if err := o.Close(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
