package cli

import (
	"context"
	"errors"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"albert/api"
	"albert/client"
)

// restart asks a running orchestrator to restart, and waits until it has.
func (a *app) restart(ctx context.Context) error {
	c, ok := a.running(ctx)
	if !ok {
		return nil
	}
	err := callRestarting(ctx, a, c, api.Restart, api.None{})
	if errors.Is(err, client.ErrNotRunning) {
		return errors.New("the orchestrator stopped and did not come back; its output says why. Start `albert serve` or the chat again")
	}
	return err
}

// restarting runs a request that makes the orchestrator restart, and waits for
// one that started after the request was taken. Any earlier reading of the
// status could be that of another orchestrator than the one that took it.
func (a *app) restarting(ctx context.Context, c *client.Client, request func(context.Context) error) error {
	var taken atomic.Int64
	trace := &httptrace.ClientTrace{Got100Continue: func() { taken.Store(time.Now().UnixNano()) }}
	if err := request(httptrace.WithClientTrace(ctx, trace)); err != nil {
		return err
	}
	defer a.ifSlow("Saved. Waiting for running turns to end before the restart.")()
	for {
		status, err := client.Call(ctx, c, api.GetStatus, api.None{})
		switch {
		case errors.Is(err, client.ErrCut):
		case err != nil:
			return err
		case status.Started.UnixNano() > taken.Load():
			return nil
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// reseal calls a route that restarts the orchestrator, and says what was done.
func reseal[In any](ctx context.Context, a *app, c *client.Client, route api.Route[In, api.None], in In, done string) error {
	err := callRestarting(ctx, a, c, route, in)
	if err == nil {
		a.printf("%s\n", done)
	}
	return err
}

// callRestarting is restarting for one call of a route.
func callRestarting[In any](ctx context.Context, a *app, c *client.Client, route api.Route[In, api.None], in In) error {
	return a.restarting(ctx, c, func(ctx context.Context) error {
		_, err := client.Call(ctx, c, route, in)
		return err
	})
}
