package webui

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"albert/api"
	"albert/internal/config"
	"albert/internal/egress"
	"albert/internal/hostname"
	"albert/internal/secret"
	"albert/internal/visible"
)

const (
	clientSecretName = "oidc-client-secret"
	callbackPath     = "/login/callback"
	attemptLife      = 10 * time.Minute
	// maxAge asks the issuer not to vouch for a sign-in older than this, in seconds.
	maxAge = "60"
)

// issuer logs the one allowed subject in through OpenID Connect.
type issuer struct {
	settings config.Web
	address  *url.URL
	client   *http.Client
	// provider is found at the first login, and caches the issuer's keys.
	provider atomic.Pointer[oidc.Provider]
	attempts tokens[attempt]
}

// attempt is a login that has gone to the issuer.
type attempt struct{ state, nonce, verifier, callback string }

func newIssuer(settings config.Web) *issuer {
	address, err := url.Parse(settings.Issuer)
	if settings.Issuer == "" || err != nil {
		return nil
	}
	client := egress.Client(egress.Destination(address))
	client.Timeout = loginPatience
	return &issuer{settings: settings, address: address, client: client}
}

func (i *issuer) host() string {
	if i == nil {
		return ""
	}
	return i.address.Host
}

func (i *issuer) discover(ctx context.Context) (*oidc.Provider, error) {
	if known := i.provider.Load(); known != nil {
		return known, nil
	}
	if err := checkPrivate(i.settings.Issuer); err != nil {
		return nil, err
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, i.client), i.settings.Issuer)
	if err != nil {
		return nil, unusable("its description could not be read: %s", visible.Clip(err.Error(), 300))
	}
	var keys struct {
		URL string `json:"jwks_uri"`
	}
	endpoint := provider.Endpoint()
	if err := errors.Join(provider.Claims(&keys), checkPrivate(keys.URL, endpoint.AuthURL, endpoint.TokenURL)); err != nil {
		return nil, err
	}
	i.provider.Store(provider)
	return provider, nil
}

// checkPrivate refuses addresses at which a login would cross a network in clear.
func checkPrivate(addresses ...string) error {
	for _, address := range addresses {
		u, err := url.Parse(address)
		if err != nil || u.Scheme != "https" && (u.Scheme != "http" || !hostname.IsLoopback(u.Hostname())) {
			return unusable("%q is neither https nor on this machine", address)
		}
	}
	return nil
}

func (i *issuer) oauth(provider *oidc.Provider, callback string) *oauth2.Config {
	return &oauth2.Config{ClientID: i.settings.ClientID, Endpoint: provider.Endpoint(), RedirectURL: callback, Scopes: []string{oidc.ScopeOpenID}}
}

func (i *issuer) begin(ctx context.Context, callback string) (api.OIDCStart, error) {
	provider, err := i.discover(ctx)
	if err != nil {
		return api.OIDCStart{}, err
	}
	a := attempt{state: rand.Text(), nonce: rand.Text(), verifier: oauth2.GenerateVerifier(), callback: callback}
	return api.OIDCStart{
		URL: i.oauth(provider, callback).AuthCodeURL(a.state,
			oidc.Nonce(a.nonce), oauth2.S256ChallengeOption(a.verifier), oauth2.SetAuthURLParam("max_age", maxAge)),
		Ticket: i.attempts.add(a, time.Now().Add(attemptLife)),
	}, nil
}

// finish checks the issuer's answer, and says when the owner proved who they are.
func (i *issuer) finish(ctx context.Context, answer api.OIDCAnswer, secrets *secret.Store) (time.Time, error) {
	a, begun := i.attempts.take(answer.Ticket)
	if !begun || a.state != answer.State {
		return time.Time{}, rejected("this login was not begun in this tab, or took too long; begin it again")
	}
	token, err := i.exchange(ctx, a, answer.Code, secrets)
	switch {
	case err != nil:
		return time.Time{}, err
	case token.Nonce != a.nonce:
		return time.Time{}, rejected("the issuer's answer belongs to another login; begin it again")
	case token.Subject != i.settings.Subject:
		return time.Time{}, rejected("the account with the subject %q is not the owner's; if it is yours, set web.subject to it", token.Subject)
	}
	var claims struct {
		AuthTime float64 `json:"auth_time"`
	}
	if err := token.Claims(&claims); err != nil {
		return time.Time{}, unusable("its token could not be read: %v", err)
	}
	return provenAt(claims.AuthTime), nil
}

// provenAt reads auth_time. Without one the sign-in may be of any age, so it
// counts as made in 1970. An issuer's clock may run a little ahead.
func provenAt(authTime float64) time.Time {
	proven, now := time.Unix(int64(authTime), 0), time.Now()
	switch {
	case proven.Before(now):
		return proven
	case proven.Before(now.Add(freshLife)):
		return now
	}
	return time.Unix(0, 0)
}

func (i *issuer) exchange(ctx context.Context, a attempt, code string, secrets *secret.Store) (*oidc.IDToken, error) {
	clientSecret, err := secrets.Get(clientSecretName)
	if err != nil && !errors.Is(err, secret.ErrNotFound) { // a public client has none
		return nil, err
	}
	provider := i.provider.Load() // begin has found it
	oauth := i.oauth(provider, a.callback)
	oauth.ClientSecret = clientSecret.Reveal()
	ctx = oidc.ClientContext(ctx, i.client)
	granted, err := oauth.Exchange(ctx, code, oauth2.VerifierOption(a.verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Only the code is shown: the rest of the reply could quote the request.
		return nil, rejected("the issuer refused the login (%d %s); check web.client_id and the secret %s",
			refusal.Response.StatusCode, visible.Clip(secrets.Scrub(refusal.ErrorCode), 40), clientSecretName)
	}
	if err != nil {
		return nil, unusable("%s", secrets.Scrub(err.Error()))
	}
	signed, _ := granted.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: i.settings.ClientID}).Verify(ctx, signed)
	if err != nil {
		return nil, rejected("the issuer's token is not valid: %s", visible.Clip(err.Error(), 300))
	}
	return token, nil
}

func rejected(format string, values ...any) error {
	return &api.Error{Status: http.StatusUnauthorized, Message: fmt.Sprintf(format, values...)}
}

func unusable(format string, values ...any) error {
	why := fmt.Sprintf(format, values...)
	return &api.Error{Status: http.StatusBadGateway, Message: "the issuer cannot be used: " + why + "; check web.issuer, or log in with `albert open`"}
}
