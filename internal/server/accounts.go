package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"albert/api"
	"albert/internal/account"
	"albert/internal/mail"
	"albert/internal/mail/address"
	"albert/internal/registry"
	"albert/internal/secret"
)

// accountDesk serves the routes that set accounts up.
type accountDesk struct {
	*Server
	saved   []registry.Account
	pending atomic.Pointer[pendingSignIn]
}

type pendingSignIn struct {
	*account.SignIn
	id       string
	settings registry.Account
}

// ServeAccounts adds the routes that set accounts up. Its stop ends a sign-in that is under way.
func (s *Server) ServeAccounts(mux *http.ServeMux, saved []registry.Account) (stop func()) {
	d := &accountDesk{Server: s, saved: saved}
	List(mux, api.ListAccounts, d.list)
	Handle(mux, api.SuggestAccount, d.suggest)
	Handle(mux, api.AddAccount, d.add)
	Handle(mux, api.BeginAccountSignIn, d.beginSignIn)
	Handle(mux, api.FinishAccountSignIn, d.finishSignIn)
	Act(mux, api.RemoveAccount, d.remove)
	return func() { d.await(nil) }
}

func shownAccount(a registry.Account) api.Account {
	return api.Account{
		ID: a.Name, Address: a.Address, Username: a.Username, IMAP: a.IMAP, SMTP: a.SMTP, CalDAV: a.CalDAV,
		Auth: a.Auth, ClientID: a.ClientID, Issuer: a.Issuer,
	}
}

func (d *accountDesk) list() ([]api.Account, error) { return convert(d.saved, shownAccount), nil }

func (d *accountDesk) index(name string) int {
	return slices.IndexFunc(d.saved, func(a registry.Account) bool { return a.Name == name })
}

func (d *accountDesk) suggest(_ context.Context, query api.AccountQuery) (api.Account, error) {
	normal, err := address.Normal(query.Address)
	if err != nil {
		return api.Account{}, api.Invalid("%v", err)
	}
	suggested := account.Suggest(normal, cmp.Or(query.Auth, registry.PasswordAuth))
	for stem, n := suggested.Name, 2; d.index(suggested.Name) >= 0; n++ {
		suggested.Name = stem + strconv.Itoa(n)
	}
	if i := slices.IndexFunc(d.saved, func(a registry.Account) bool { return a.Address == normal }); i >= 0 {
		if suggested.Name = d.saved[i].Name; query.Auth == "" || query.Auth == d.saved[i].Auth {
			suggested = d.saved[i]
		}
	}
	return shownAccount(suggested), nil
}

// admit checks what can be checked before any server is shown a secret.
func (d *accountDesk) admit(a api.Account, auth string) (registry.Account, error) {
	normal, err := address.Normal(a.Address)
	settings := registry.Account{
		Name: a.ID, Address: normal, Username: cmp.Or(a.Username, normal), IMAP: a.IMAP, SMTP: a.SMTP, CalDAV: a.CalDAV, Auth: auth,
	}
	if auth == registry.GoogleAuth {
		settings.ClientID, settings.Issuer = a.ClientID, a.Issuer
	}
	if err := cmp.Or(err, settings.Check()); err != nil {
		return settings, api.Invalid("%v", err)
	}
	switch i := d.index(settings.Name); {
	case i >= 0 && d.saved[i].Address != normal:
		return settings, api.Conflict("the name %s belongs to %s; choose another, or remove that account first", settings.Name, d.saved[i].Address)
	case i < 0 && len(d.saved) >= registry.MaxAccounts:
		return settings, api.Conflict("there can be %d accounts; remove one first", registry.MaxAccounts)
	}
	return settings, nil
}

func (d *accountDesk) add(ctx context.Context, given api.NewAccount) (api.None, error) {
	settings, err := d.admit(given.Account, registry.PasswordAuth)
	if err != nil {
		return api.None{}, err
	}
	if strings.TrimSpace(given.Secret) == "" || strings.ContainsAny(given.Secret, "\x00\r\n") {
		return api.None{}, api.Invalid("the password must be one line, and not empty; nothing was saved")
	}
	return api.None{}, d.prove(ctx, settings, account.Credentials{Secret: secret.New(given.Secret)})
}

// prove saves an account if each of its servers takes the credentials.
func (d *accountDesk) prove(ctx context.Context, settings registry.Account, credentials account.Credentials) error {
	trial := account.Unsaved(settings, credentials)
	if err := mail.NewClient(trial).Check(ctx); err != nil {
		return api.Invalid("nothing was saved: %v", err)
	}
	if settings.CalDAV != "" {
		if err := trial.CheckCalendar(ctx); err != nil {
			return api.Invalid("nothing was saved: %v. To do without a calendar, leave its URL empty (--caldav none)", err)
		}
	}
	return d.save(settings, credentials)
}

// save stores the credentials, then seals the settings, and then drops whichever
// credentials were left without settings.
func (d *accountDesk) save(settings registry.Account, credentials account.Credentials) error {
	secrets, accounts, i := d.Sealed.Secrets, slices.Clone(d.saved), d.index(settings.Name)
	if err := d.recorded("secret", "set the credentials of the account "+settings.Name, nil, func() error {
		return account.Save(secrets, settings, credentials)
	}); err != nil {
		return err
	}
	if i < 0 {
		accounts = append(accounts, settings)
	} else {
		accounts[i] = settings
	}
	switch err := d.sealAccounts("saved the account "+settings.Name, accounts); {
	case slices.Contains(d.saved, settings):
		return err
	case err != nil:
		return errors.Join(err, account.Forget(secrets, settings))
	case i >= 0:
		return account.Forget(secrets, d.saved[i])
	}
	return nil
}

func (d *accountDesk) sealAccounts(summary string, accounts []registry.Account) error {
	return d.editRegistry(summary, func(file *registry.File) error {
		file.Accounts = accounts
		return nil
	})
}

func (d *accountDesk) remove(name api.Ref) error {
	i := d.index(name.ID)
	if i < 0 {
		return api.NotFound("there is no account %q; see `albert account list`", name.ID)
	}
	if err := d.sealAccounts("removed the account "+name.ID, slices.Delete(slices.Clone(d.saved), i, i+1)); err != nil {
		return err
	}
	return account.Forget(d.Sealed.Secrets, d.saved[i])
}

// await makes next the only sign-in under way.
func (d *accountDesk) await(next *pendingSignIn) {
	if earlier := d.pending.Swap(next); earlier != nil {
		earlier.Close()
	}
}

func (d *accountDesk) beginSignIn(_ context.Context, given api.NewAccount) (api.AccountSignIn, error) {
	settings, err := d.admit(given.Account, registry.GoogleAuth)
	if err != nil {
		return api.AccountSignIn{}, err
	}
	signIn, err := account.BeginSignIn(settings, secret.New(given.Secret))
	if err != nil {
		return api.AccountSignIn{}, err
	}
	pending := &pendingSignIn{signIn, rand.Text(), settings}
	d.await(pending)
	return api.AccountSignIn{ID: pending.id, URL: signIn.URL}, nil
}

func (d *accountDesk) finishSignIn(ctx context.Context, begun api.Ref) (api.None, error) {
	pending := d.pending.Load()
	if pending == nil || pending.id != begun.ID {
		return api.None{}, api.NotFound("that sign-in is over; start it again")
	}
	credentials, err := pending.Wait(ctx)
	if err != nil {
		return api.None{}, api.Invalid("nothing was saved: %v", err)
	}
	return api.None{}, d.prove(ctx, pending.settings, credentials)
}
