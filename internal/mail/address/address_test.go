package address

import (
	"strings"
	"testing"

	"albert/internal/gate"
)

var spellings = map[string]string{
	" Ada+Tag@Example.COM\n":            "ada+tag@example.com",
	"Ada Lovelace <ada@example.com>":    "ada@example.com",
	`"ada@team.test" <eve@evil.test>`:   "eve@evil.test",
	"o'neil@bücher.test":                "o'neil@xn--bcher-kva.test",
	"ada@tеam.test":                     "ada@xn--tam-rdd.test", // with a Cyrillic letter
	"":                                  "",
	"ada":                               "",
	"ada@localhost":                     "",
	"ada@[127.0.0.1]":                   "",
	"ada@example.com.":                  "",
	"ada@team.test, eve@evil.test":      "",
	"ada@team.test\r\nBcc: e@e.test":    "",
	`"eve@evil.test"@team.test`:         "",
	"eve%evil.test@team.test":           "",
	"evil.test!eve@team.test":           "",
	"=?x?q?eve=40evil.test?=@a.test":    "",
	"<@evil.test:ada@team.test>":        "",
	"*@team.test":                       "",
	"\u212Aim@team.test":                "", // a Kelvin sign, whose lower case is k
	strings.Repeat("a", 65) + "@a.test": "",
}

func TestNormal(t *testing.T) {
	for text, want := range spellings {
		if got, err := Normal(text); got != want || (err == nil) != (want != "") {
			t.Errorf("Normal(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzTheNormalFormIsStableAndMeansOneRecipientToTheGate(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		normal, err := Normal(text)
		if err != nil {
			return
		}
		again, _ := Normal(normal)
		if _, err := gate.ParseAddress(normal); again != normal || err != nil || strings.Contains(normal, "*") {
			t.Errorf("%q gave %q, then %q; the gate says %v", text, normal, again, err)
		}
	})
}
