package mail

import (
	"slices"
	"strings"
	"testing"
	"unicode"
)

func FuzzAnIDNamesOneMessage(f *testing.F) {
	f.Add("home.tq2x9d.7.Archive", "Sent.2027/é %")
	f.Add("home.1.0", "INBOX")
	f.Fuzz(func(t *testing.T, text, folder string) {
		if id, err := ParseID(text); err == nil && (id.String() != text || id.UID == 0) {
			t.Errorf("got %#v", id)
		}
		want := ID{"home", "x" + folder[:min(len(folder), 300)], 9, 1}
		if got, err := ParseID(want.String()); err != nil || got != want || len(strings.Fields(want.String())) != 1 {
			t.Errorf("%q gave %#v, %v", want, got, err)
		}
	})
}

func FuzzAQueryHoldsNoControlCharacter(f *testing.F) {
	f.Add("from:\"a b\r\nA1 LOGOUT\" is:unread since:2027-01-31 \"x\x00")
	f.Fuzz(func(t *testing.T, query string) {
		criteria, err := parseQuery(query)
		terms := criteria.Text
		for _, field := range criteria.Header {
			terms = append(terms, field.Key, field.Value)
		}
		if err == nil && slices.ContainsFunc(terms, func(term string) bool { return term == "" || strings.ContainsFunc(term, unicode.IsControl) }) {
			t.Errorf("got %q", terms)
		}
	})
}
