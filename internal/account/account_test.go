package account

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"albert/internal/account/accounttest"
	. "albert/internal/alberttest"
	"albert/internal/registry"
	"albert/internal/secret"
)

const password = "decoy-password-0b7e"

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	WantIn(t, err.Error(), parts...)
	WantNotIn(t, err.Error(), password, accounttest.RefreshToken, accounttest.ClientSecret)
}

func withPassword(caldav string) *Account {
	return Unsaved(registry.Account{Name: "home", Username: "ada", CalDAV: caldav, Auth: registry.PasswordAuth}, Credentials{Secret: secret.New(password)})
}

func TestACredentialIsBoundToItsSettingsAndToNoHost(t *testing.T) {
	secrets, err := secret.Create(secret.Options{Kind: "file", Home: t.TempDir()})
	Must(t, err)
	settings := Suggest("ada@fastmail.com", registry.PasswordAuth)
	Must(t, Save(secrets, settings, Credentials{Secret: secret.New(password)}))
	login, err := Open(settings, secrets).Login(t.Context())
	Must(t, err)
	Want(t, "the password", login.Secret.Reveal(), password)
	entries, err := secrets.List()
	Must(t, err)
	Want(t, "its hosts", len(entries[0].Hosts), 0)

	moved := settings
	moved.IMAP = "imap.other.test:993"
	_, err = Open(moved, secrets).Login(t.Context())
	wantError(t, err, "albert account add ada@fastmail.com")

	Must(t, Forget(secrets, settings))
	_, err = Open(settings, secrets).Login(t.Context())
	wantError(t, err, "no stored credential")
}

func TestAuthorizeServesOnlyTheAccountsOwnServer(t *testing.T) {
	for _, tc := range []struct {
		own, to string
		want    bool
	}{
		{"https://dav.test/ada/", "https://DAV.test:443/other", true},
		{"https://dav.test/", "http://dav.test:443/", false},
		{"https://dav.test/", "https://dav.test:8443/", false},
		{"https://dav.test/", "https://p1-dav.test/", false},
		{"https://dav.test/", "https://dav.test@evil.test/", false},
		{"https://caldav.icloud.com/", "https://p42-caldav.icloud.com/1/", true},
		{"https://caldav.icloud.com/", "https://p42-caldav.icloud.com.evil.test/", false},
		{"", "https://dav.test/", false},
	} {
		request, err := http.NewRequest("PROPFIND", tc.to, nil)
		Must(t, err)
		err = withPassword(tc.own).Authorize(t.Context(), request)
		_, sent, _ := request.BasicAuth()
		if (err == nil) != tc.want || (sent == password) != tc.want {
			t.Errorf("%s for the account at %q: %v, with the password %q", tc.to, tc.own, err, sent)
		}
	}
}

func TestCheckCalendar(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, given, _ := r.BasicAuth(); {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/dav", http.StatusMovedPermanently)
		case r.URL.Path == "/locked" || given != password:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/dav" && r.Method == "PROPFIND":
			w.WriteHeader(http.StatusMultiStatus)
		}
	}))
	defer server.Close()
	Must(t, withPassword(server.URL+"/dav").CheckCalendar(t.Context()))
	for path, want := range map[string]string{"/moved": server.URL + "/dav", "/locked": "refused the login", "/page": "not a CalDAV URL"} {
		wantError(t, withPassword(server.URL+path).CheckCalendar(t.Context()), want)
	}
}

func TestSuggestionsAreValidAccounts(t *testing.T) {
	for _, p := range providers {
		for domain := range strings.FieldsSeq(p.domains) {
			suggested := Suggest("ada@"+domain, registry.PasswordAuth)
			Must(t, suggested.Check())
			Want(t, "the server of "+domain, suggested.IMAP, p.imap)
		}
	}
	Want(t, "an unknown provider's server", Suggest("ada@example.com", registry.PasswordAuth).IMAP, "")
	Want(t, "Google's calendar with a password", Suggest("ada@gmail.com", registry.PasswordAuth).CalDAV, "")
	WantIn(t, Suggest("ada@example.com", registry.GoogleAuth).CalDAV, "/ada@example.com/")
	Want(t, "the name for a domain of digits", Suggest("ada@163.test", registry.PasswordAuth).Name, "mail")
}

func google(t *testing.T) (*accounttest.Issuer, registry.Account) {
	issuer := accounttest.NewIssuer(t, "first")
	return issuer, registry.Account{
		Name: "home", Address: "ada@example.com", IMAP: "imap.test:993", CalDAV: "https://dav.test/",
		Auth: registry.GoogleAuth, ClientID: accounttest.ClientID, Issuer: issuer.URL,
	}
}

func visit(t *testing.T, link string) int {
	response, err := http.Get(link)
	Must(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestSignInIgnoresARedirectWithoutItsState(t *testing.T) {
	_, settings := google(t)
	signIn, err := BeginSignIn(settings, secret.New(accounttest.ClientSecret))
	Must(t, err)
	page, err := url.Parse(signIn.URL)
	Must(t, err)
	WantNotIn(t, signIn.URL, accounttest.ClientSecret, signIn.verifier)
	Want(t, "a forged redirect", visit(t, page.Query().Get("redirect_uri")+"?code=theirs&state=guess"), http.StatusBadRequest)
	Want(t, "the real one", visit(t, signIn.URL), http.StatusOK)
	credentials, err := signIn.Wait(t.Context())
	Must(t, err)
	Want(t, "the refresh token", credentials.Secret.Reveal(), accounttest.RefreshToken)
}

func TestSignInFailures(t *testing.T) {
	for want, tc := range map[string]struct {
		clientSecret string
		change       func(*accounttest.Behaviour)
	}{
		"access_denied":           {accounttest.ClientSecret, func(b *accounttest.Behaviour) { b.Decline = true }},
		calendarScope + " was no": {accounttest.ClientSecret, func(b *accounttest.Behaviour) { b.Scope = mailScope }},
		"invalid_client":          {password, func(*accounttest.Behaviour) {}},
	} {
		issuer, settings := google(t)
		issuer.Change(tc.change)
		signIn, err := BeginSignIn(settings, secret.New(tc.clientSecret))
		Must(t, err)
		visit(t, signIn.URL)
		_, err = signIn.Wait(t.Context())
		wantError(t, err, want)
	}
}

func TestAccessTokensAreRefreshedWhenNeeded(t *testing.T) {
	issuer, settings := google(t)
	a := Unsaved(settings, Credentials{secret.New(accounttest.RefreshToken), secret.New(accounttest.ClientSecret)})
	wantBearer := func(token string, refreshes int) {
		t.Helper()
		request := httptest.NewRequest("PROPFIND", settings.CalDAV, nil)
		Must(t, a.Authorize(t.Context(), request))
		Want(t, "the header", request.Header.Get("Authorization"), "Bearer "+token)
		Want(t, "the refreshes", issuer.Refreshes(), refreshes)
	}
	wantBearer("first", 1)
	issuer.Change(func(b *accounttest.Behaviour) { b.AccessToken, b.Lifetime = "about to expire", 1 })
	wantBearer("first", 1)

	wantError(t, a.Refused("imap.test", Login{Secret: secret.New(password), Bearer: true}, "no to "+password), "sign in again")
	wantBearer("about to expire", 2)
	wantBearer("about to expire", 3)

	issuer.Change(func(b *accounttest.Behaviour) { b.Revoked = true })
	_, err := a.Login(t.Context())
	wantError(t, err, "sign in again with `albert account add ada@example.com`")
}
