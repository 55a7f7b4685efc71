package secret

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/home/hometest"
)

func TestAnExportOpensUnderAnotherCredentialAndNoOther(t *testing.T) {
	old, err := Create(Options{Kind: "file", Home: t.TempDir()})
	hometest.Must(t, err)
	text, err := old.Export()
	hometest.Must(t, err)
	imported, err := ReadExport(text)
	hometest.Must(t, err)
	credentials, o := t.TempDir(), Options{Kind: "systemd", Home: t.TempDir()}
	t.Setenv("CREDENTIALS_DIRECTORY", credentials)
	give := func(letter string) {
		hometest.Must(t, os.WriteFile(filepath.Join(credentials, Credential), []byte(strings.Repeat(letter, 44)), 0o600))
	}
	give("a")
	hometest.Must(t, imported.Save(o))
	hometest.WantError(t, imported.Save(o), "already")
	hometest.WantPrivate(t, o.Home, old.material.Reveal())
	if moved, err := Open(o); err != nil || !bytes.Equal(moved.Key("audit"), old.Key("audit")) {
		t.Errorf("the keys differ (%v)", err)
	}
	give("b")
	_, err = Open(o)
	hometest.WantError(t, err, "does not open")
}

func TestAnExportIsHeldToTheRulesOfSet(t *testing.T) {
	for text, want := range map[string]string{
		`{"secrets":`:                          "cannot be read",
		`{"secrets":{}}`:                       "fewer than",
		`{"secrets":{"a b":{"value":"eA=="}}}`: "name",
		`{"secrets":{"a":{"value":"eA==","hosts":["*"]}}}`: "not a host name",
	} {
		_, err := ReadExport(New(text))
		hometest.WantError(t, err, want)
	}
}
