package webui

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/server"
)

// policy allows the bundle's own files and requests, and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var errNoSession = &api.Error{Status: http.StatusUnauthorized, Message: "this browser is not logged in; run `albert open`"}

func (u *UI) handler(port int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		harden(w.Header())
		// A stranger can hold neither a connection nor a restart by sending slowly.
		readBy(w, time.Now().Add(loginPatience))
		switch {
		case !isOwnHost(r.Host, port) || !isOwnOrigin(r):
			server.Fail(w, &api.Error{Status: http.StatusForbidden, Message: "Albert answers only its own page, at " + originAt(port)})
		case r.Method != http.MethodGet && r.Method != http.MethodHead || strings.HasPrefix(r.URL.Path, "/v1/"):
			u.serveAPI(w, r)
		case strings.HasPrefix(r.Host, "localhost"):
			// That name also leads to ::1, where anyone may listen, so no token may be kept under it.
			http.Redirect(w, r, originAt(port)+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		default:
			serveAsset(w, r)
		}
	})
}

func originAt(port int) string { return "http://127.0.0.1:" + strconv.Itoa(port) }

func harden(header http.Header) {
	header.Set("Content-Security-Policy", policy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("X-Frame-Options", "DENY")
}

// isOwnHost refuses a foreign name that resolves to this machine.
func isOwnHost(host string, port int) bool {
	name, ownPort := strings.CutSuffix(host, ":"+strconv.Itoa(port))
	return (ownPort || port == 80) && (name == "127.0.0.1" || name == "localhost")
}

// isOwnOrigin refuses another site's request, even from another local port.
// A browser leaves the header out when it navigates, and never from a POST.
func isOwnOrigin(r *http.Request) bool {
	origins := r.Header.Values("Origin")
	return len(origins) == 0 || len(origins) == 1 && origins[0] == "http://"+r.Host
}

func (u *UI) serveAPI(w http.ResponseWriter, r *http.Request) {
	logins := u.logins.current() // before the check, so that no logout falls between the two
	caller := server.Caller{Access: u.access(r), Channel: gate.Web}
	isLogin := strings.HasPrefix(r.URL.Path, "/v1/login/")
	if caller.Access == api.Anyone && !isLogin {
		server.Fail(w, errNoSession)
		return
	}
	core, running := u.enter()
	if !running {
		server.Fail(w, api.ErrRestarting)
		return
	}
	defer core.requests.Done()
	ctx, cancel := context.WithCancel(server.WithCaller(r.Context(), caller))
	defer cancel()
	if isLogin || r.URL.Path == api.Logout.Path {
		r.Body = http.MaxBytesReader(w, r.Body, maxLoginBytes)
		u.loginRoutes(core, "http://"+r.Host).ServeHTTP(w, r.WithContext(ctx))
		return
	}
	readBy(w, time.Time{})
	defer context.AfterFunc(logins, cancel)()
	core.Routes.ServeHTTP(w, r.WithContext(ctx))
}

func readBy(w http.ResponseWriter, deadline time.Time) {
	_ = http.NewResponseController(w).SetReadDeadline(deadline) // a TCP connection takes one
}

// access rests on the bearer token alone. A cookie would also be sent to every
// other port of this machine, and an address or a forwarding header proves nothing.
func (u *UI) access(r *http.Request) api.Access {
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	current, known := u.sessions.get(token)
	switch {
	case !isBearer || !known:
		return api.Anyone
	case !current.clock.Expired(current.freshUntil, 2*freshLife): // an issuer's clock may be one freshLife ahead
		return api.Admin
	}
	return api.Owner
}
