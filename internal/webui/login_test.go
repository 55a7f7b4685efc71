package webui

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/config"
)

func TestLoopbackAndForwardingHeadersProveNothing(t *testing.T) {
	r := newRig(t)
	token := r.token()
	unredeemed, _ := r.newCode()
	for _, path := range []string{api.GetUsage.Path, api.Logout.Path, "/v1/unknown", "/v1/usage?token=" + token} {
		for _, wrong := range []string{"", "guess", unredeemed} {
			r.want(http.StatusUnauthorized, path, wrong, "X-Forwarded-For", "127.0.0.1", "X-Real-IP", "127.0.0.1",
				"Forwarded", "for=127.0.0.1", "X-Forwarded-User", "owner", "Cookie", "albert.session="+token)
		}
	}
	if got := r.send("POST", "/v1/login/../usage", "{}").Code; got == http.StatusOK {
		t.Error("a path through the login routes reached the core")
	}
	r.want(http.StatusOK, api.GetUsage.Path, token)
}

func TestAForeignHostOrOriginGets403(t *testing.T) {
	r := newRig(t)
	token := r.token()
	for _, headers := range [][]string{
		{"Host", "rebound.test:4000"}, {"Host", "127.0.0.1.rebound.test:4000"}, {"Host", "127.0.0.1:4001"}, {"Host", "127.0.0.1"}, {"Host", ""},
		{"Host", "proxy.test", "X-Forwarded-Host", "127.0.0.1:4000"},
		{"Host", "rebound.test:4000", "Origin", "http://rebound.test:4000"},
		{"Origin", "https://site.test"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:4001"}, {"Origin", "https://127.0.0.1:4000"},
		{"Origin", testOrigin, "Origin", "https://site.test"},
	} {
		r.want(http.StatusForbidden, api.GetUsage.Path, token, headers...)
		r.want(http.StatusForbidden, api.GetLoginOptions.Path, "", headers...)
		for _, method := range []string{"GET", "OPTIONS"} {
			if got := r.send(method, "/", "", headers...).Code; got != http.StatusForbidden {
				t.Errorf("%s of the page with %q gave %d", method, headers, got)
			}
		}
	}
	r.want(http.StatusOK, api.GetUsage.Path, token, "Origin", testOrigin)
	r.want(http.StatusOK, api.GetUsage.Path, token, "Host", "localhost:4000", "Origin", "http://localhost:4000")
}

func TestALinkWorksOnceAndBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		first, _ := r.newCode()
		second, _ := r.newCode()
		time.Sleep(119 * time.Second)
		if r.redeem(first) == "" || r.redeem(first) != "" {
			t.Error("a link must work exactly once")
		}
		time.Sleep(time.Second)
		if r.redeem(second) != "" {
			t.Error("a link worked after two minutes")
		}
		if logins, _, err := r.core.Audit.Search(audit.Query{Kind: "login", Text: "browser logged"}); len(logins) != 1 {
			t.Errorf("the audit log holds %v, %v", logins, err)
		}
	})
}

func TestASessionGoesStaleAndThenEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		token := r.token()
		time.Sleep(299 * time.Second)
		r.want(http.StatusOK, api.SetConstitution.Path, token)
		time.Sleep(time.Second)
		r.want(http.StatusOK, api.SetConstitution.Path, r.token())
		r.want(http.StatusForbidden, api.SetConstitution.Path, token)
		r.want(http.StatusOK, api.GetUsage.Path, token)
		time.Sleep(7 * 24 * time.Hour)
		r.want(http.StatusUnauthorized, api.GetUsage.Path, token)
	})
}

func TestSessionsOutliveARestartUnlessTheLoginSettingsChange(t *testing.T) {
	r := newRig(t)
	token := r.token()
	r.detach(t.Context())
	r.want(http.StatusServiceUnavailable, api.GetUsage.Path, token)
	detach := r.Attach(r.core)
	r.want(http.StatusOK, api.GetUsage.Path, token)
	detach(t.Context())
	r.core.Config.Subject = "someone else"
	r.Attach(r.core)
	r.want(http.StatusUnauthorized, api.GetUsage.Path, token)
}

func TestARestartWaitsForRequestsUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		finished := make(chan struct{})
		r.core.Routes = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			time.Sleep(time.Second)
			close(finished)
		})
		detach := r.Attach(r.core)
		go r.want(http.StatusOK, api.GetUsage.Path, r.token())
		synctest.Wait()
		detach(t.Context())
		select {
		case <-finished:
		default:
			t.Error("the core was closed under a request")
			<-finished
		}
	})
}

func TestBadLoginRequestsNameTheCause(t *testing.T) {
	r := newRig(t)
	for _, tc := range []struct {
		path, body string
		status     int
		want       string
	}{
		{api.RedeemLink.Path, `{"code":`, 400, "JSON"},
		{api.RedeemLink.Path, `{"kode":""}`, 400, "kode"},
		{api.RedeemLink.Path, strings.Repeat(" ", maxLoginBytes+1), 413, "limit of 1 MB"},
		{api.BeginOIDC.Path, "{}", 404, "albert open"},
	} {
		if got := r.send("POST", tc.path, tc.body); got.Code != tc.status || !strings.Contains(got.Body.String(), tc.want) {
			t.Errorf("%s with %.20q gave %d %s", tc.path, tc.body, got.Code, got.Body)
		}
	}
}

func TestATableOfTokensIsBounded(t *testing.T) {
	var table tokens[int]
	oldest := table.add(0, time.Now().Add(time.Hour))
	for i := range maxTokens {
		table.add(i, time.Now().Add(time.Hour))
	}
	if _, kept := table.get(oldest); kept || len(table.entries) != maxTokens {
		t.Errorf("the table holds %d tokens", len(table.entries))
	}
}

func TestALoginNeverCrossesANetworkInClear(t *testing.T) {
	for address, allowed := range map[string]bool{
		"https://id.example.com": true, "http://127.0.0.1:9000": true, "http://localhost:9000": true, "http://[::1]": true,
		"http://id.example.com": false, "http://192.168.1.2": false, "http://localhost.test": false, "javascript:void(0)": false, "": false,
	} {
		if err := checkPrivate(address); (err == nil) != allowed {
			t.Errorf("%q gave %v", address, err)
		}
	}
	if newIssuer(config.Web{}) != nil {
		t.Error("OIDC is on without an issuer")
	}
}

func TestThePageRunsOnlyAtTheAddressThatAlbertHolds(t *testing.T) {
	got := newRig(t).send("GET", "/chat/abc?x=1", "", "Host", "localhost:4000")
	if got.Code != http.StatusTemporaryRedirect || got.Header().Get("Location") != testOrigin+"/chat/abc?x=1" {
		t.Errorf("localhost gave %d %v", got.Code, got.Header())
	}
}

func TestLoggingOutEndsSessionsAndUnusedLinks(t *testing.T) {
	r := newRig(t)
	other := r.token()
	unused, _ := r.newCode()
	r.want(http.StatusOK, api.Logout.Path, r.token())
	r.want(http.StatusUnauthorized, api.GetUsage.Path, other)
	if r.redeem(unused) != "" {
		t.Error("a link from before the logout still worked")
	}
}
