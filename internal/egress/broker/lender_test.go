package broker

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"
	"testing"

	"albert/internal/secret"
)

// recorder hands over each request as the host got it.
func recorder() (http.HandlerFunc, chan string) {
	got := make(chan string, 1)
	return func(_ http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true)
		got <- string(dump)
	}, got
}

func basic(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }

func TestStandInsAreSwappedInAuthenticationHeaders(t *testing.T) {
	for _, scheme := range schemes {
		f := newFixture(t)
		handler, got := recorder()
		server := f.host(scheme, handler)
		s := f.open(f.lend(server))
		for _, c := range [][3]string{
			{"Authorization", "Bearer " + s.standIn, "Bearer " + decoy},
			{"Authorization", "token " + s.standIn, "token " + decoy},
			{"Authorization", s.standIn, decoy},
			{"Authorization", basic("ada:" + s.standIn), basic("ada:" + decoy)},
			{"Authorization", basic(s.standIn + ":"), basic(decoy + ":")},
			{"X-Api-Key", s.standIn, decoy},
			{"Private-Token", s.standIn, decoy},
		} {
			s.get(server.URL, c[0], c[1])
			f.contains(<-got, c[0]+": "+c[2]+"\r\n")
		}
	}
}

func TestStandInsAreSwappedNowhereElse(t *testing.T) {
	f := newFixture(t)
	handler, got := recorder()
	bound, other := f.host("https", handler), f.host("http", handler)
	request := f.lend(bound)
	request.Hosts = []string{nameOf(other)}
	earlier, s := f.open(request), f.open(request)
	post := s.request(bound.URL)
	post.Method, post.Body = http.MethodPost, io.NopCloser(strings.NewReader(s.standIn))
	for _, r := range []*http.Request{
		post,
		s.request(bound.URL + "/" + s.standIn + "?key=" + s.standIn),
		s.request(bound.URL, "User-Agent", s.standIn, "Cookie", s.standIn, "X-Meta-Token", s.standIn),
		s.request(bound.URL, "Authorization", "Digest realm="+s.standIn),
		s.request(bound.URL, "Authorization", "Bearer "+earlier.standIn),
		s.request(other.URL, "Authorization", "Bearer "+s.standIn),
	} {
		s.do(r)
		if sent := <-got; strings.Contains(sent, decoy) || !strings.Contains(sent, "albert_standin_") {
			t.Errorf("the host got %q", sent)
		}
	}
	f.contains(f.reported(), "TOKEN is not bound to "+nameOf(other), "does not work in a URL")
}

func TestNothingIsLentInClearBeyondThisMachine(t *testing.T) {
	f := newFixture(t)
	f.must(f.secrets.Set("TOKEN", secret.New(decoy), []string{"a.test", "10.0.0.1", "localhost"}))
	s := f.open(Request{Credentials: []string{"TOKEN"}})
	for address, want := range map[string]string{
		"https://a.test": decoy, "http://localhost": decoy,
		"http://a.test": s.standIn, "http://a.test:443": s.standIn, "http://10.0.0.1": s.standIn,
	} {
		request := s.request(address, "Authorization", s.standIn) // never sent
		target, _ := parseTarget(request.URL.Scheme, request.URL.Host)
		_, err := s.proxy.lender.swap(request, target, f.report)
		f.must(err)
		f.contains(request.Header.Get("Authorization"), want)
	}
	f.contains(f.reported(), "use https")
}

func TestEachRequestReadsTheStore(t *testing.T) {
	const next = "decoy-next-4b8d2f6a"
	f := newFixture(t)
	handler, got := recorder()
	server := f.host("https", func(w http.ResponseWriter, r *http.Request) {
		handler(w, r)
		_, _ = io.WriteString(w, "<"+decoy+">")
	})
	s := f.open(f.lend(server))

	f.must(f.secrets.Set("TOKEN", secret.New(next), []string{nameOf(server)}))
	f.contains(s.authorized(server.URL), "<"+strings.Repeat("*", len(decoy))+">")
	f.contains(<-got, next)

	f.must(f.secrets.Set("TOKEN", secret.New(next), []string{"a.test"}))
	s.authorized(server.URL)
	f.contains(<-got, s.standIn)

	f.must(f.secrets.Remove("TOKEN"))
	f.contains(s.authorized(server.URL), "403", "no such secret")
}
