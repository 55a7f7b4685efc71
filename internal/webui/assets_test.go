package webui

import (
	"cmp"
	"compress/gzip"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheFirstLoadIsUnder200kB(t *testing.T) {
	r := newRig(t)
	// What the page names and what a script imports at once; import(…) comes later.
	needs := regexp.MustCompile(`(?:src|href)="(/[^"]+)"|(?:from|import)"\./([^"]+)"`)
	sent, names := 0, []string{"/index.html"}
	for i := 0; i < len(names); i++ {
		response := r.send("GET", names[i], "", "Accept-Encoding", "gzip, br")
		sent += response.Body.Len()
		unpacked, err := gzip.NewReader(response.Body)
		if err != nil {
			t.Fatal(names[i], err)
		}
		got, _ := io.ReadAll(unpacked)
		if want, _ := bundle.ReadFile("dist" + names[i]); string(got) != string(want) || response.Header().Get("Content-Type") == "" {
			t.Errorf("%s came altered, or with no type", names[i])
		}
		for _, match := range needs.FindAllStringSubmatch(string(got), -1) {
			if name := cmp.Or(match[1], "/assets/"+match[2]); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	t.Logf("the first load is %d bytes in %d files", sent, len(names))
	if sent >= 200_000 || len(names) < 4 {
		t.Errorf("the first load is %d bytes: %v", sent, names)
	}
}

func TestEveryAddressOfThePageCarriesThePolicy(t *testing.T) {
	r := newRig(t)
	for _, path := range []string{"/", "/chat/abc", callbackPath} {
		page := r.send("GET", path, "")
		if !strings.Contains(page.Body.String(), `id="root"`) || page.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("%s gave %v %s", path, page.Header(), page.Body)
		}
		got := page.Header().Get("Content-Security-Policy")
		for _, directive := range []string{"default-src 'none';", "script-src 'self';", "img-src 'self';", "connect-src 'self';", "frame-ancestors 'none';"} {
			if !strings.Contains(got, directive) {
				t.Errorf("the policy of %s lacks %s", path, directive)
			}
		}
	}
	for _, path := range []string{"/assets/missing.js", "/../assets.go", "/%2e%2e/assets.go"} {
		if got := r.send("GET", path, "").Code; got != http.StatusNotFound {
			t.Errorf("%s gave %d", path, got)
		}
	}
}
