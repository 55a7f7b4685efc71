package account

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"albert/internal/egress"
	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/visible"
)

const (
	mailScope     = "https://mail.google.com/"
	calendarScope = "https://www.googleapis.com/auth/calendar"
)

// oauthClient asks only for the scopes of the servers that the account uses.
func oauthClient(settings registry.Account, clientSecret secret.Value) *oauth2.Config {
	consent, tokens := "https://accounts.google.com", "https://oauth2.googleapis.com"
	if settings.Issuer != "" {
		consent = strings.TrimSuffix(settings.Issuer, "/")
		tokens = consent
	}
	client := &oauth2.Config{
		ClientID: settings.ClientID, ClientSecret: clientSecret.Reveal(),
		Endpoint: oauth2.Endpoint{AuthURL: consent + "/o/oauth2/v2/auth", TokenURL: tokens + "/token", AuthStyle: oauth2.AuthStyleInParams},
	}
	if settings.IMAP != "" {
		client.Scopes = append(client.Scopes, mailScope)
	}
	if settings.CalDAV != "" {
		client.Scopes = append(client.Scopes, calendarScope)
	}
	return client
}

// fetchToken makes one request to the token endpoint, through egress.
func fetchToken(ctx context.Context, client *oauth2.Config, fetch func(context.Context) (*oauth2.Token, error)) (*oauth2.Token, error) {
	endpoint, err := url.Parse(client.Endpoint.TokenURL)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	web := egress.Client(egress.Destination(endpoint))
	defer web.CloseIdleConnections()
	token, err := fetch(context.WithValue(ctx, oauth2.HTTPClient, web))
	// The library's own message holds the whole reply.
	switch refusal, refused := errors.AsType[*oauth2.RetrieveError](err); {
	case refused && refusal.ErrorCode == "invalid_grant":
		return nil, errExpired
	case refused:
		return nil, fmt.Errorf("no token was given by Google (status %d, %q); check the OAuth client's ID and secret",
			refusal.Response.StatusCode, visible.Clip(refusal.ErrorCode, 40))
	case err != nil:
		return nil, fmt.Errorf("get a token from Google: %w", err)
	}
	return token, nil
}

var errExpired = errors.New("the sign-in at Google has expired or was revoked")

func (a *Account) accessToken(ctx context.Context, credentials Credentials) (secret.Value, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.token.Valid() {
		client := oauthClient(a.Account, credentials.ClientSecret)
		token, err := fetchToken(ctx, client, func(ctx context.Context) (*oauth2.Token, error) {
			return client.TokenSource(ctx, &oauth2.Token{RefreshToken: credentials.Secret.Reveal()}).Token()
		})
		if errors.Is(err, errExpired) {
			err = fmt.Errorf("%w; %s", err, addAgain(a.Account))
		}
		if err != nil {
			return secret.Value{}, err
		}
		a.token = token
	}
	return secret.New(a.token.AccessToken), nil
}
