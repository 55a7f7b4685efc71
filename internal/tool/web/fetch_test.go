package web

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"albert/internal/gate"
	"albert/internal/tool"
	"albert/internal/weblink"
)

// newVisit stands at the start of a call, under the usual channels.
func newVisit(t *testing.T, policy *gate.Policy, channel gate.Channel, from origin, url string) Visit {
	policy.Channels = gate.DefaultChannels()
	decide := func(effects gate.Effects, granted ...gate.Destination) gate.Decision {
		return policy.Decide(gate.Call{Tool: fetchName, Effects: effects, Channel: channel, Labels: gate.Private, Granted: granted})
	}
	fetcher := &Fetcher{Policy: policy, Found: &Found{}, Patience: Patience}
	return Visit{Fetcher: fetcher, scope: tool.Scope{Gate: decide, OwnerSaid: func() []string { return nil }}, first: mustParse(t, url), origin: from}
}

func address(t *testing.T, pattern string) gate.Address {
	parsed, err := gate.ParseAddress(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestRedirectRules(t *testing.T) {
	policy := &gate.Policy{
		Sites: []gate.TrustedSite{{Address: address(t, "reads.test")}, {Address: address(t, "receives.test"), MayReceiveData: true}},
		Rules: []gate.Rule{
			{Name: "never", Verdict: gate.Deny, Destinations: []gate.Address{address(t, "denied.test")}},
			{Name: "careful", Verdict: gate.Ask, Destinations: []gate.Address{address(t, "asks.test")}},
		},
	}
	for _, tc := range []struct {
		channel   gate.Channel
		origin    origin
		from, to  string
		followed  bool
		agentHear bool
	}{
		{gate.Terminal, typed, "example.com", "www.example.com", true, true},
		{gate.Terminal, typed, "example.com", "other.test", true, false},
		{gate.Terminal, typed, "example.com", "user.example.com", true, false},
		{gate.Terminal, typed, "example.com", "denied.test", false, false},
		{gate.Terminal, typed, "example.com", "asks.test", false, false},
		{gate.Terminal, typed, "asks.test", "asks.test/next", true, true},
		{gate.Telegram, typed, "example.com", "other.test", true, false},
		{gate.Telegram, typed, "example.com", "asks.test", false, false},
		{gate.Terminal, searched, "example.com", "reads.test", true, true},
		{gate.Terminal, searched, "reads.test", "other.test", true, false},
		{gate.Terminal, composed, "http://example.com", "https://example.com", true, false},
		{gate.Terminal, composed, "example.com", "www.example.com", false, false},
		{gate.Terminal, composed, "receives.test", "d.receives.test", false, false},
		{gate.Terminal, composed, "receives.test", "receives.test:8443", false, false},
		{gate.Terminal, composed, "receives.test", "reads.test", false, true},
		{gate.Terminal, composed, "example.com", "receives.test", true, true},
		{gate.Telegram, composed, "example.com", "other.test", false, false},
		{gate.Job, composed, "receives.test", "other.test", false, false},
	} {
		v, to := newVisit(t, policy, tc.channel, tc.origin, tc.from), mustParse(t, tc.to)
		if err := v.gateRedirect(v.first, to); (err == nil) != tc.followed || v.Trusted(to) != tc.agentHear {
			t.Errorf("%+v: got %v, trusted %v", tc, err, v.Trusted(to))
		}
	}
}

func TestWhichLinksMayBeLocal(t *testing.T) {
	policy := &gate.Policy{Sites: []gate.TrustedSite{{Address: address(t, "wiki.test:443")}, {Address: address(t, "docs.test")}}}
	for _, tc := range []struct {
		origin    origin
		asked     bool
		first, at string
		want      bool
	}{
		{typed, false, "10.0.0.5", "10.0.0.5/next", true},
		{typed, false, "10.0.0.5", "10.0.0.5:81", false},
		{typed, false, "example.com", "example.com", false},
		{typed, false, "example.com", "localhost", false},
		{composed, true, "localhost:3000", "localhost:3000", true},
		{composed, true, "nas.test", "nas.test", false},
		{composed, false, "localhost:3000", "localhost:3000", false},
		{searched, false, "10.0.0.5", "10.0.0.5", false},
		{composed, false, "wiki.test", "wiki.test", true},
		{composed, false, "wiki.test", "http://wiki.test", false},
		{composed, false, "docs.test", "docs.test", false},
	} {
		v := newVisit(t, policy, gate.Terminal, tc.origin, tc.first)
		if v.asked = tc.asked; v.Local(mustParse(t, tc.at)) != tc.want {
			t.Errorf("%+v: got %v", tc, !tc.want)
		}
	}
}

func TestFoundLinksAreForOneConversationAndADozenATurn(t *testing.T) {
	var found Found
	link, scope := mustParse(t, "example.com/a"), tool.Scope{Conversation: "c", Turn: "1"}
	found.add("c", link)
	if found.offers(tool.Scope{Conversation: "other"}, link) || found.offers(scope, mustParse(t, "example.com/a?b")) {
		t.Error("it offers what was not found")
	}
	for n := range foundPerTurn + 1 {
		if got := found.claim(scope, link); got != (n < foundPerTurn) {
			t.Errorf("fetch %d: got %v", n+1, got)
		}
	}
	if scope.Turn = "2"; !found.offers(scope, link) {
		t.Error("a new turn has no new dozen")
	}
	for n := range maxConversations {
		found.add(fmt.Sprint(n), link)
	}
	if found.offers(scope, link) {
		t.Error("it remembers without bound")
	}
}

func TestBadServersGetAClearFailure(t *testing.T) {
	const words = "SERVER-WORDS"
	raw := func(reply string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, reply)
			conn.Close()
		}
	}
	moved := func(location string) http.HandlerFunc {
		return raw("HTTP/1.1 302 Found\r\nLocation: " + location + "\r\n\r\n")
	}
	flood := func(w io.Writer) {
		for range maxPageMB + 1 {
			_, _ = w.Write(make([]byte, 1<<20))
		}
	}
	for _, tc := range []struct {
		name, want string
		serve      http.HandlerFunc
	}{
		{"slow", "did not arrive", func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}},
		{"huge", "larger than 20 MB", func(w http.ResponseWriter, _ *http.Request) { flood(w) }},
		{"said to be huge", "larger than 20 MB", raw("HTTP/1.1 200 OK\r\nContent-Length: 9000000000\r\n\r\n")},
		{"bomb", "larger than 20 MB", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			flood(packed)
			packed.Close()
		}},
		{"loop", "more than 10 times", moved("/" + words)},
		{"other scheme", "only http and https", moved("file:///" + words)},
		{"password", "user name", moved("http://" + words + "@example.com")},
		{"malformed redirect", "broken", moved("http://[" + words)},
		{"status", "404 Not Found", raw("HTTP/1.1 404 " + words + "\r\n\r\n" + words)},
		{"not HTTP", "broken", raw(words + "\r\n\r\n")},
		{"cut off", "cut off", raw("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n" + words)},
		{"bad gzip", "broken", raw("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + words)},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := httptest.NewServer(tc.serve)
			defer server.Close()
			v := newVisit(t, &gate.Policy{}, gate.Terminal, typed, server.URL)
			if tc.name == "slow" {
				v.Patience = 50 * time.Millisecond
			}
			if _, err := v.read(context.Background(), ""); err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), words) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}

func TestAServerWithoutTLSIsNamedAsSuch(t *testing.T) {
	if err := Explain(t.Context(), &url.Error{Err: tls.RecordHeaderError{}}); !strings.Contains(err.Error(), "does not speak https") {
		t.Errorf("got %v", err)
	}
}

func TestAnUnknownCertificateIsRefused(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	if _, err := newVisit(t, &gate.Policy{}, gate.Terminal, typed, server.URL).read(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %v", err)
	}
}

func mustParse(t testing.TB, raw string) weblink.Link {
	t.Helper()
	link, err := weblink.Parse(raw)
	if err != nil {
		t.Fatalf("%q: %v", raw, err)
	}
	return link
}
