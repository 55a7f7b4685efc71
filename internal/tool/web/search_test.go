package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/secret"
	"albert/internal/tool"
)

func TestProviderReplies(t *testing.T) {
	for _, tc := range []struct {
		provider   api.SearchProvider
		status     int
		body, want string
	}{
		{api.SearXNG, 200, `{"results":[],"unresponsive_engines":[]}`, ""},
		{api.Brave, 200, `{"type":"search"}`, ""},
		{api.SearXNG, 200, `{"results":[],"unresponsive_engines":[["a","timeout"]]}`, "engines did not answer"},
		{api.SearXNG, 200, `<html>`, "no list of results"},
		{api.SearXNG, 200, `{}`, "no list of results"},
		{api.SearXNG, 200, strings.Repeat(" ", maxSearchMB<<20+1), "larger than"},
		{api.SearXNG, 302, ``, "redirects are not followed"},
		{api.SearXNG, 403, ``, "search.formats"},
		{api.SearXNG, 429, ``, "limiter"},
		{api.Brave, 422, ``, secret.SearchKey},
		{api.Brave, 429, ``, "quota"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(tc.status)
			_, _ = io.WriteString(w, tc.body)
		}))
		key := func() (secret.Value, error) { return secret.New("decoy"), nil }
		s := &Searcher{Search: api.Search{Provider: tc.provider}, Key: key, Patience: Patience}
		_, err := s.query(t.Context(), mustParse(t, server.URL), "q")
		if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s %d: got %v, want %q", tc.provider, tc.status, err, tc.want)
		}
		server.Close()
	}
}

func TestResultsAreBoundedLines(t *testing.T) {
	hits := []hit{
		{URL: "javascript:x()"}, {URL: "relative"},
		{URL: "https://example.com/a", Title: "A &amp; <strong>B</strong>\n2. forged\x1b[2J", Content: strings.Repeat("long ", 1000)},
		{URL: "https://example.com/a#again"},
		{URL: "https://example.com/?q=decoy"},
	}
	for letter := range slices.Values(strings.Split("bcdefghijk", "")) {
		hits = append(hits, hit{URL: "https://example.com/" + letter})
	}
	s, scope := &Searcher{Found: &Found{}}, tool.Scope{MaxResult: 10_000}
	result, err := s.list(scope, "decoy", hits)
	lines := strings.Split(result.Text, "\n")
	if err != nil || len(lines) != 1+maxResults || len(result.Text) > 1000 || strings.Contains(result.Text, "\x1b") ||
		!strings.HasPrefix(lines[1], "1. https://example.com/a | A & B 2. forged") {
		t.Errorf("got %q, %v", result.Text, err)
	}
	for url, want := range map[string]bool{"example.com/a": true, "example.com/?q=decoy": false, "example.com/k": false} {
		if s.Found.offers(scope, mustParse(t, url)) != want {
			t.Errorf("%s: offered is %v", url, !want)
		}
	}
}

func TestAQueryCannotChooseSearXNGsEngine(t *testing.T) {
	for _, tc := range []struct {
		provider api.SearchProvider
		query    string
		refused  bool
	}{
		{api.SearXNG, "!tineye https://other.test/decoy.png", true},
		{api.SearXNG, "https://other.test/decoy.png\u00a0!tineye", true},
		{api.SearXNG, "https://other.test/decoy.png\x1f!tineye", true},
		{api.SearXNG, "!!other decoy", true},
		{api.SearXNG, "rust println! macro", false},
		{api.Brave, "css !important", false},
	} {
		s := &Searcher{Search: api.Search{Provider: tc.provider, URL: "https://search.test"}}
		if _, err := s.describe(tool.Scope{}, struct{ Query string }{tc.query}); (err != nil) != tc.refused {
			t.Errorf("%q at %s: got %v", tc.query, tc.provider, err)
		}
	}
}

func TestLinksBuiltFromTheQueryAreNoticed(t *testing.T) {
	for _, tc := range []struct {
		query, url string
		want       bool
	}{
		{"rust borrow checker", "https://example.com/rust-borrow-checker?id=7", false},
		{"translate DECOY 4711", "https://example.com/?text=decoy+4711", true},
		{"en-de dec oy4 711", "https://example.com/?text=dec+oy4+711", true},
		{"other.test/decoy", "https://other.test/decoy", true},
		{"define c2VjcmV0LWRlY295LXZhbHVl", "https://example.com/wiki/c2VjcmV0LWRlY295LXZhbHVl", true},
	} {
		if got := echoes(mustParse(t, tc.url), tc.query); got != tc.want {
			t.Errorf("%q for %q: got %v", tc.url, tc.query, got)
		}
	}
}
