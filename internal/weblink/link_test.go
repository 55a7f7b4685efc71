package weblink

import (
	"strings"
	"testing"
)

func mustParse(t testing.TB, raw string) Link {
	t.Helper()
	link, err := Parse(raw)
	if err != nil {
		t.Fatalf("%q: %v", raw, err)
	}
	return link
}

func TestNormalForm(t *testing.T) {
	for raw, want := range map[string]string{
		" HTTPS://Example.COM.:0443#part ":    "https://example.com/",
		"example.com/A b?q=ü &r=%2F":          "https://example.com/A%20b?q=%C3%BC%20&r=%2F",
		"example.com?u=https://other.test":    "https://example.com/?u=https://other.test",
		"localhost:8080":                      "https://localhost:8080/",
		"http://example.com:443/a%2Fb":        "http://example.com:443/a%2Fb",
		"https://bücher.test":                 "https://xn--bcher-kva.test/",
		"https://ｅxample。com":                 "https://example.com/",
		"https://r3--a_b.example.com":         "https://r3--a_b.example.com/",
		"http://[0:0::1]:80":                  "http://[::1]/",
		"http://[::ffff:127.0.0.1]:81":        "http://127.0.0.1:81/",
		"https://example.com#@elsewhere.test": "https://example.com/",
	} {
		if got := mustParse(t, raw).String(); got != want {
			t.Errorf("%q became %q, want %q", raw, got, want)
		}
	}
}

func TestRefusedURLs(t *testing.T) {
	for _, raw := range []string{
		"", "https://", "https:example.com", "file:///etc/hosts", "ftp://example.com", "javascript:x()", "data:,x", "mailto:a@example.com",
		"https://example.com@other.test", "ada@example.com", "https://a:b@example.com", `https://example.com\@other.test`,
		"http://2130706433", "http://0x7f.1", "http://127.1", "http://010.0.0.1", "http://１２７.0.0.1", "http://[fe80::1%25eth0]",
		"https://example.com:0", "https://example.com:65536", "https://a..test", "https://\xff.test", "https://*.example.com", "https://a／b.test",
		"https://example.com/\r\nHost: x", "https://example.com/" + strings.Repeat("a", maxLinkBytes),
	} {
		if link, err := Parse(raw); err == nil {
			t.Errorf("%q became %q", raw, link)
		}
	}
}

func FuzzParseIsIdempotent(f *testing.F) {
	f.Add("HTTP://Bücher.test:80/a b?c d#e")
	f.Fuzz(func(t *testing.T, raw string) {
		if link, err := Parse(raw); err == nil && len(link.String()) <= maxLinkBytes {
			if again := mustParse(t, link.String()); again.String() != link.String() || again.Site() != link.Site() {
				t.Errorf("%q became %q, then %q", raw, link, again)
			}
		}
	})
}

func TestTyped(t *testing.T) {
	const page = "https://example.com/a"
	for _, tc := range []struct {
		said, url string
		want      bool
	}{
		{"read https://example.com/a.", page, true},
		{"(see https://example.com/a), then", page, true},
		{"is it <https://Example.com/a#part>?", page, true},
		{"[the page](https://example.com/a)!", page, true},
		{"**`https://example.com/a`**", page, true},
		{"“https://example.com/a”", page, true},
		{"请看https://example.com/a。谢谢", page, true},
		{"https://other.test,https://example.com/a", page, true},
		{"what is on 'example.com/a'?", page, true},
		{"example.com/a", "http://example.com/a", true},
		{"open example.com.", "https://example.com", true},
		{"try localhost:3000", "http://localhost:3000", true},
		{"(https://example.com/Go_(game)).", "https://example.com/Go_(game)", true},
		{"https://example.com/1914–18/Größe", "https://example.com/1914%E2%80%9318/Gr%C3%B6%C3%9Fe", true},
		{"see example.rs/crate", "https://example.rs/crate", true},

		{page, page + "?d=1", false},
		{page, page + "/b", false},
		{page, page + ".", false},
		{page, "https://example.com/A", false},
		{page, "https://example.com", false},
		{page, "http://example.com/a", false},
		{page, "https://d.example.com/a", false},
		{page, "https://example.com:8443/a", false},
		{"https://example.com/ab", page, false},
		{"https://example.com.other.test", "https://example.com", false},
		{"other.test/?u=https://example.com/a", page, false},
		{"mail ada@example.com", "https://example.com", false},
		{"run setup.py, read README.md.", "https://readme.md", false},
		{"see intranet.", "http://intranet", false},
		{"edit src/main.go", "https://src/main.go", false},
	} {
		if got := Typed([]string{"hello", tc.said}, mustParse(t, tc.url)); got != tc.want {
			t.Errorf("%q as %q: got %v", tc.said, tc.url, got)
		}
	}
}
