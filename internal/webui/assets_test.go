package webui

import (
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"
)

func TestTheFirstLoadIsUnder200kB(t *testing.T) {
	r := newRig(t)
	sent := 0
	err := fs.WalkDir(bundle, "dist", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "licenses.txt" { // no page loads it
			return err
		}
		response := r.send("GET", strings.TrimPrefix(name, "dist"), "", "Accept-Encoding", "gzip, br")
		sent += response.Body.Len()
		unpacked, err := gzip.NewReader(response.Body)
		if err != nil {
			return err
		}
		got, _ := io.ReadAll(unpacked)
		if want, _ := bundle.ReadFile(name); string(got) != string(want) || response.Header().Get("Content-Type") == "" {
			t.Errorf("%s came altered, or with no type", name)
		}
		return nil
	})
	t.Logf("the first load is %d bytes", sent)
	if err != nil || sent >= 200_000 {
		t.Errorf("the first load is %d bytes: %v", sent, err)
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
