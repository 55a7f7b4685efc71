package broker

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"albert/internal/secret"
)

func TestSitesHaveOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"Example.COM.": "example.com", "a.test:0443": "a.test:443", "::1": "[::1]", "[0:0::1]": "[::1]",
		"[::ffff:127.0.0.1]:81": "127.0.0.1:81", "1password.test": "1password.test",
	} {
		if got, err := parseSites([]string{text}); err != nil || got[0].String() != want {
			t.Errorf("%q: got %v, %v, want %s", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", ".", "a..test", "*.a.test", "https://a.test", "a.test/x", "me@a.test", "a.test:", "a.test:0", "a.test:65536", "a.test:+1",
		"a.test\r\nX", "a b.test", "des\u212a.test", "127.1", "0x7f000001", "2130706433", "0177.0.0.1", "[fe80::1%eth0]:80", strings.Repeat("a", 254),
	} {
		if got, err := parseSites([]string{text}); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestAGrantCoversItsHostAndPortAlone(t *testing.T) {
	granted := sites{{host: "a.test"}, {"b.test", "8443"}}
	for text, want := range map[string]bool{
		"a.test:80": true, "a.test:443": true, "b.test:8443": true,
		"a.test:22": false, "x.a.test:443": false, "a.test.c.test:443": false, "b.test:443": false,
	} {
		if target, _ := parseSite(text); granted.cover(target) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestEffects(t *testing.T) {
	f := newFixture(t)
	for name, hosts := range map[string][]string{
		"TOKEN": {"api.a.test", "b.test:8443"}, "UNBOUND": nil, secret.ModelKey: {"a.test"}, secret.ModelKey + ".openai": {"a.test"},
	} {
		f.must(f.secrets.Set(name, secret.New(decoy), hosts))
	}
	got, err := f.Effects(Request{Hosts: []string{"C.test", "API.a.test"}, Credentials: []string{"TOKEN", "TOKEN"}})
	f.must(err)
	f.contains(fmt.Sprint(got), "[{site c.test} {site api.a.test} {site b.test:8443}]")

	for _, name := range []string{"UNBOUND", "MISSING", "token", secret.ModelKey, secret.ModelKey + ".openai"} {
		request := Request{Credentials: []string{name}}
		_, err := f.Effects(request)
		f.contains(fmt.Sprint(err), "albert secret set", "Usable: TOKEN (api.a.test, b.test:8443)")
		if _, err := f.newProxy(request); err == nil {
			t.Errorf("%s was lent", name)
		}
	}
	_, err = f.Effects(Request{Hosts: slices.Repeat([]string{"a.test"}, maxNamed+1)})
	f.contains(fmt.Sprint(err), "at most 64")
}

func TestSecretsThatCannotBeLent(t *testing.T) {
	f := newFixture(t)
	for value, want := range map[string]string{"abc": "too short", "two\nlines of key": "one line", strings.Repeat("k", maxCredential+1): "one line"} {
		f.must(f.secrets.Set("TOKEN", secret.New(value), []string{"a.test"}))
		_, err := f.newProxy(Request{Credentials: []string{"TOKEN"}})
		f.contains(fmt.Sprint(err), want)
	}
}

func TestTheBundleHoldsNoKey(t *testing.T) {
	certificate := string(encodeCertificate([]byte("public")))
	key := strings.ReplaceAll(certificate, "CERTIFICATE", "PRIVATE KEY")
	if got := string(onlyCertificates([]byte("# note\n" + key + certificate))); got != certificate {
		t.Errorf("got %q", got)
	}
}
