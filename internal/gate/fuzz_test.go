package gate

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func FuzzAnAddressNamesItselfAndNoLookalike(f *testing.F) {
	for _, seed := range []string{"Example.com.", "example.com:0443", "*.example.com", "[2001:db8::1]:8443", "ada+x@example.com", "*@example.com", "a@b@example.com", "example.com]:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAddress(text)
		if err != nil {
			return
		}
		if itself := addressOf(Destination{Kind: a.kind, Name: text}); !a.names(itself) || !a.spans(itself) {
			t.Errorf("%+v does not cover itself", a)
		}
		domain := strings.TrimPrefix(a.host, "*.")
		for _, other := range []Address{
			{a.kind, a.user, "evil" + domain, a.port}, {a.kind, a.user, domain + ".evil", a.port}, {a.kind, a.user, "evil", a.port},
		} {
			if domain != "evil" && !strings.HasSuffix(domain, ".evil") && (a.names(other) || a.spans(other)) {
				t.Errorf("%+v covers %+v", a, other)
			}
		}
	})
}

// A shortcut that missed a match would let a path past a rule that denies it.
func FuzzAGlobsShortcutMissesNoMatch(f *testing.F) {
	for _, seed := range [][2]string{{"/a/**/b", "/a/b/c"}, {"/**/*.k?y", "/x.key"}, {"/{a,b}/[c-e]", "/b/d"}, {`/a\*/**/`, "/a*"}, {"/**", "/"}, {"/\ufffd", "/\xfe"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		g, err := ParseGlob(pattern)
		if err != nil || len(pattern) > 60 {
			return
		}
		if want := doublestar.MatchUnvalidated(g.itself, name) || doublestar.MatchUnvalidated(g.beneath, name); g.matches(name) != want {
			t.Errorf("%+v on %q: want %v", g, name, want)
		}
	})
}
