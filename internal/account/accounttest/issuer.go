// Package accounttest is a stand-in for Google's OAuth server, written from its
// documentation. Only tests import it.
package accounttest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// The decoys that the issuer knows.
const (
	ClientID     = "client.apps.test"
	ClientSecret = "decoy-client-secret-18d2"
	RefreshToken = "decoy-refresh-token-55a0"
)

// Behaviour is how an Issuer answers.
type Behaviour struct {
	AccessToken string
	// Lifetime is that of an access token, in seconds.
	Lifetime int
	// Scope, when set, is granted in place of what was asked.
	Scope string
	// Decline has the owner say no, and Revoked ends the refresh token.
	Decline, Revoked bool
}

// Issuer agrees to each sign-in at once, and holds the client to PKCE.
type Issuer struct {
	URL string

	mu        sync.Mutex
	behaviour Behaviour
	consents  map[string]url.Values // by code
	refreshes int
}

// NewIssuer starts an issuer that lasts as long as the test.
func NewIssuer(t testing.TB, accessToken string) *Issuer {
	i := &Issuer{behaviour: Behaviour{AccessToken: accessToken, Lifetime: 3600}, consents: map[string]url.Values{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /o/oauth2/v2/auth", i.consent)
	mux.HandleFunc("POST /token", i.token)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	i.URL = server.URL
	return i
}

// Change edits how the issuer answers from now on.
func (i *Issuer) Change(edit func(*Behaviour)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	edit(&i.behaviour)
}

// Refreshes counts the uses of the refresh token.
func (i *Issuer) Refreshes() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.refreshes
}

func (i *Issuer) consent(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	asked := r.URL.Query()
	answer := url.Values{"state": {asked.Get("state")}}
	if i.behaviour.Decline {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		i.consents[answer.Get("code")] = asked
	}
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (i *Issuer) token(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	reply := map[string]any{"access_token": i.behaviour.AccessToken, "token_type": "Bearer", "expires_in": i.behaviour.Lifetime}
	if problem := i.grant(r, reply); problem != "" {
		w.WriteHeader(http.StatusBadRequest)
		reply = map[string]any{"error": problem, "error_description": r.Form.Encode()}
	}
	_ = json.NewEncoder(w).Encode(reply) // fails only if the client has gone
}

func (i *Issuer) grant(r *http.Request, reply map[string]any) (problem string) {
	if r.FormValue("client_id") != ClientID || r.FormValue("client_secret") != ClientSecret {
		return "invalid_client"
	}
	if r.FormValue("grant_type") == "refresh_token" {
		if i.refreshes++; i.behaviour.Revoked || r.FormValue("refresh_token") != RefreshToken {
			return "invalid_grant"
		}
		return ""
	}
	asked := i.consents[r.FormValue("code")]
	delete(i.consents, r.FormValue("code"))
	if asked.Get("code_challenge_method") != "S256" || asked.Get("redirect_uri") != r.FormValue("redirect_uri") ||
		asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		return "invalid_grant"
	}
	if reply["scope"] = asked.Get("scope"); i.behaviour.Scope != "" {
		reply["scope"] = i.behaviour.Scope
	}
	if asked.Get("access_type") == "offline" {
		reply["refresh_token"] = RefreshToken
	}
	return ""
}
