package api

import "time"

// Anyone routes log a browser in. Only the web port serves them.
const Anyone = Agent + 1

var (
	// OpenWeb starts the web UI if need be, and gives a link that logs in once.
	// Only the admin socket serves it.
	OpenWeb = Route[None, WebLink]{"/v1/web/open", Admin}

	// GetLoginOptions says how a browser can log in.
	GetLoginOptions = Route[None, LoginOptions]{"/v1/login/options", Anyone}
	// RedeemLink exchanges the code of a one-time link for a session.
	RedeemLink = Route[LinkCode, Session]{"/v1/login/link", Anyone}
	// BeginOIDC starts a login through the configured issuer.
	BeginOIDC = Route[None, OIDCStart]{"/v1/login/oidc/begin", Anyone}
	// FinishOIDC exchanges the issuer's answer for a session.
	FinishOIDC = Route[OIDCAnswer, Session]{"/v1/login/oidc/finish", Anyone}
	// Logout ends every browser's session. Only the web port serves it.
	Logout = Route[None, None]{"/v1/logout", Owner}
)

// WebLink logs one browser in, once.
type WebLink struct {
	// URL holds the code in its fragment, which a browser sends to no server.
	URL     string    `json:"url"`
	Expires time.Time `json:"expires"`
}

// LoginOptions are the ways to log in besides a one-time link.
type LoginOptions struct {
	// Issuer is the host of the OpenID Connect issuer, if one is configured.
	Issuer string `json:"issuer,omitempty"`
}

// LinkCode is the code of a one-time link.
type LinkCode struct {
	Code string `json:"code"`
}

// Session is a browser's login.
type Session struct {
	// Token is the bearer token of each later request.
	Token string `json:"token"`
	// FreshUntil is when the session loses the right to call admin routes.
	FreshUntil time.Time `json:"fresh_until"`
}

// OIDCStart sends a browser to the issuer.
type OIDCStart struct {
	URL string `json:"url"`
	// Ticket stays in the browser that began the login, and enters no URL.
	Ticket string `json:"ticket"`
}

// OIDCAnswer is what the issuer sent back, with the ticket of that login.
type OIDCAnswer struct {
	Ticket string `json:"ticket"`
	State  string `json:"state"`
	Code   string `json:"code"`
}
