package webui

import (
	"context"
	"net/http"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/clock"
	"albert/internal/server"
)

const (
	linkLife    = 2 * time.Minute
	freshLife   = 5 * time.Minute
	sessionLife = 7 * 24 * time.Hour

	maxLoginBytes = 1 << 20
	loginPatience = 20 * time.Second
)

type session struct {
	freshUntil time.Time
	clock      clock.Setting
}

var errSpentLink = &api.Error{Status: http.StatusUnauthorized, Message: "this link has been used or has expired; run `albert open` for a new one"}

func (u *UI) newCode() (code string, expires time.Time) {
	expires = time.Now().Add(linkLife)
	return u.links.add(struct{}{}, expires), expires
}

func (u *UI) loginRoutes(core *attached, origin string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		server.Fail(w, &api.Error{Status: http.StatusNotFound, Message: "there is no such way to log in; run `albert open`"})
	})
	server.List(mux, api.GetLoginOptions, func() (api.LoginOptions, error) {
		return api.LoginOptions{Issuer: core.issuer.host()}, nil
	})
	server.Handle(mux, api.RedeemLink, func(_ context.Context, link api.LinkCode) (api.Session, error) {
		if _, valid := u.links.take(link.Code); !valid {
			return api.Session{}, u.refuseLogin(core, "with a one-time link", errSpentLink)
		}
		return u.logIn(core, "with a one-time link", time.Now())
	})
	server.Act(mux, api.Logout, func(api.None) error {
		unrecorded := core.record("every browser was logged out") // a full disk keeps nobody logged in
		u.links.clear()
		u.endSessions()
		return unrecorded
	})
	if core.issuer != nil {
		u.oidcRoutes(mux, core, origin)
	}
	return mux
}

func (u *UI) oidcRoutes(mux *http.ServeMux, core *attached, origin string) {
	server.Handle(mux, api.BeginOIDC, func(ctx context.Context, _ api.None) (api.OIDCStart, error) {
		return core.issuer.begin(ctx, origin+callbackPath)
	})
	server.Handle(mux, api.FinishOIDC, func(ctx context.Context, answer api.OIDCAnswer) (api.Session, error) {
		proven, err := core.issuer.finish(ctx, answer, core.Secrets)
		if err != nil {
			return api.Session{}, u.refuseLogin(core, "through "+core.issuer.host(), err)
		}
		return u.logIn(core, "through "+core.issuer.host(), proven)
	})
}

// logIn starts the session of an owner who proved who they are at that time.
func (u *UI) logIn(core *attached, how string, proven time.Time) (api.Session, error) {
	if err := core.record("a browser logged in " + how); err != nil {
		return api.Session{}, err
	}
	started := session{freshUntil: wallClock(proven.Add(freshLife)), clock: clock.Current()}
	return api.Session{Token: u.sessions.add(started, time.Now().Add(sessionLife)), FreshUntil: started.freshUntil}, nil
}

// endSessions logs every browser out, and then ends their requests.
func (u *UI) endSessions() {
	u.sessions.clear()
	u.logins.end()
}

func (c Core) record(summary string) error {
	return c.Audit.Commit(audit.Entry{Kind: "login", Summary: summary}, nil)
}
