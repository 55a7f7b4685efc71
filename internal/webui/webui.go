// Package webui serves the web UI on 127.0.0.1, logs browsers in, and hands
// their requests to the core. It outlives each core, so that a restart keeps
// the port and the sessions.
package webui

import (
	"context"
	"net"
	"net/http"
	"sync"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/config"
	"albert/internal/secret"
	"albert/internal/server"
)

// Core is what the UI needs of one run of the core.
type Core struct {
	Routes  http.Handler
	Config  config.Web
	Secrets *secret.Store
	Audit   *audit.Log
}

// attached is a core with the requests that use it.
type attached struct {
	Core
	issuer   *issuer // nil without OIDC
	requests sync.WaitGroup
}

// UI is the web port. Its zero value is ready, and serves nothing until Listen.
type UI struct {
	links    tokens[struct{}]
	sessions tokens[session]
	logins   era
	refusals allowance

	mu       sync.Mutex // guards the fields below
	core     *attached  // nil during a restart
	settings config.Web // of the last core
	issuer   *issuer
	service  *server.Service
	port     int          // the one in use, which settings.Port is not when it is 0
	spare    net.Listener // a free port, held until it is served
}

// Attach sends requests to core until detach, which waits for them or for ctx.
func (u *UI) Attach(core Core) (detach func(ctx context.Context)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if core.Config != u.settings {
		// Whoever was let in under other login settings must log in again.
		u.endSessions()
		u.issuer = newIssuer(core.Config)
	}
	current := &attached{Core: core, issuer: u.issuer}
	u.core, u.settings = current, core.Config
	return func(ctx context.Context) {
		u.mu.Lock()
		u.core = nil
		u.mu.Unlock()
		idle := make(chan struct{})
		go func() {
			current.requests.Wait()
			close(idle)
		}()
		select {
		case <-idle:
		case <-ctx.Done():
		}
	}
}

// enter gives the core, if one is attached. The caller owes it requests.Done.
func (u *UI) enter() (*attached, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.core != nil {
		u.core.requests.Add(1)
	}
	return u.core, u.core != nil
}

// Link opens the port if need be, and gives a link that logs in once.
func (u *UI) Link() (api.WebLink, error) {
	origin, err := u.Listen()
	if err != nil {
		return api.WebLink{}, err
	}
	code, expires := u.newCode()
	return api.WebLink{URL: origin + "/#code=" + code, Expires: expires}, nil
}
