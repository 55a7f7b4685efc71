// Package account holds the credentials of the owner's mail and calendar
// accounts, and hands them only to each account's own servers.
package account

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/oauth2"

	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/visible"
)

// Credentials are what an account keeps in the secret store.
type Credentials struct {
	// Secret is the password, or Google's refresh token.
	Secret secret.Value
	// ClientSecret belongs to the OAuth client, if that has one.
	ClientSecret secret.Value
}

// Account is an account that can log in. It is safe for concurrent use.
type Account struct {
	registry.Account
	credentials func() (Credentials, error)

	mu    sync.Mutex
	token *oauth2.Token // guarded by mu
}

// Open does no I/O. The credentials are read at each use.
func Open(settings registry.Account, secrets *secret.Store) *Account {
	return &Account{Account: settings, credentials: func() (Credentials, error) { return load(secrets, settings) }}
}

// Unsaved is an account whose credentials are yet to be proved and stored.
func Unsaved(settings registry.Account, credentials Credentials) *Account {
	return &Account{Account: settings, credentials: func() (Credentials, error) { return credentials, nil }}
}

// secretName covers every setting, so that a credential never goes to other
// servers than those that it was given for.
func secretName(settings registry.Account) string {
	sum, _ := registry.Hash(settings) // strings always encode
	return "account." + settings.Name + "." + sum[:12]
}

func clientSecretName(settings registry.Account) string { return secretName(settings) + ".client" }

func load(secrets *secret.Store, settings registry.Account) (c Credentials, err error) {
	c.Secret, err = secrets.Get(secretName(settings))
	if errors.Is(err, secret.ErrNotFound) {
		return c, fmt.Errorf("the account %s has no stored credential; %s", settings.Name, addAgain(settings))
	}
	if err != nil || settings.Auth != registry.GoogleAuth {
		return c, err
	}
	if c.ClientSecret, err = secrets.Get(clientSecretName(settings)); errors.Is(err, secret.ErrNotFound) {
		return c, nil
	}
	return c, err
}

func addAgain(settings registry.Account) string {
	return fmt.Sprintf("sign in again with `albert account add %s`", settings.Address)
}

// Save stores an account's credentials. They are bound to no host, so no
// command can ask for them.
func Save(secrets *secret.Store, settings registry.Account, c Credentials) error {
	if err := secrets.Set(secretName(settings), c.Secret, nil); err != nil {
		return err
	}
	if c.ClientSecret.Empty() {
		return secrets.Discard(clientSecretName(settings))
	}
	return secrets.Set(clientSecretName(settings), c.ClientSecret, nil)
}

// Forget removes an account's credentials.
func Forget(secrets *secret.Store, settings registry.Account) error {
	return errors.Join(secrets.Discard(secretName(settings)), secrets.Discard(clientSecretName(settings)))
}

// Login is what a server is shown.
type Login struct {
	Username string
	// Secret is a password, or an access token if Bearer is set.
	Secret secret.Value
	Bearer bool
}

// Login gives the password, or an access token that has not expired.
func (a *Account) Login(ctx context.Context) (Login, error) {
	credentials, err := a.credentials()
	login := Login{Username: a.Username, Secret: credentials.Secret, Bearer: a.Auth == registry.GoogleAuth}
	if err == nil && login.Bearer {
		login.Secret, err = a.accessToken(ctx, credentials)
	}
	return login, err
}

// Refused words a server's refusal of a login, in which the server may have
// echoed the secret. The next Login gets a fresh access token.
func (a *Account) Refused(server string, login Login, reply string, sent ...[]byte) error {
	a.mu.Lock()
	a.token = nil
	a.mu.Unlock()
	for _, bytes := range sent {
		reply = strings.ReplaceAll(reply, base64.StdEncoding.EncodeToString(bytes), "[secret]")
	}
	reply = strings.ReplaceAll(reply, login.Secret.Reveal(), "[secret]")
	advice := addAgain(a.Account)
	if !login.Bearer {
		advice = "check the user name and the password (many providers want an app password), and " + advice
	}
	return fmt.Errorf("%s refused the login of %s (%s); %s", server, a.Username, visible.Clip(visible.Line(reply), 200), advice)
}
