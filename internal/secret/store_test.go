package secret

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"albert/internal/home/hometest"
)

const decoy = "decoy-7Hq2/+ &xZ9~?>>lmNoPqRsTuVw"

var must, wantError = hometest.Must, hometest.WantError

func create(t testing.TB, o Options) *Store {
	t.Helper()
	s, err := Create(o)
	must(t, err)
	return s
}

func fileOptions(t testing.TB) Options { return Options{Kind: "file", Home: t.TempDir()} }

func saying(phrase string) func() (Value, error) {
	return func() (Value, error) { return New(phrase), nil }
}

func wantSecret(t *testing.T, s *Store, name, want string) {
	t.Helper()
	if v, err := s.Get(name); err != nil || v.Reveal() != want {
		t.Errorf("%s is %q, %v; want %q", name, v.Reveal(), err, want)
	}
}

// exercise holds every kind of store to the same contract.
func exercise(t *testing.T, o Options) {
	t.Helper()
	must(t, Available(o.Kind))
	_, err := Open(o)
	wantError(t, err, "albert init")
	first := create(t, o)
	must(t, first.Set(ModelKey, New(decoy), []string{"API.example.com", "api.example.com", "[::1]:8443"}))

	second := create(t, o)
	wantSecret(t, second, ModelKey, decoy)
	if key := first.Key("store"); len(key) != 32 || !bytes.Equal(key, second.Key("store")) || bytes.Equal(key, first.Key("seal")) {
		t.Error("keys must be stable, and differ by purpose")
	}
	entries, err := second.List()
	if want := []Entry{{ModelKey, []string{"[::1]:8443", "api.example.com"}}}; err != nil || !reflect.DeepEqual(entries, want) {
		t.Errorf("List: %v, %v", entries, err)
	}
	hometest.WantPrivate(t, o.Home, decoy, ModelKey, "example.com", first.master.Reveal())

	must(t, second.Set(ModelKey, New("rotated\xff"), nil))
	wantSecret(t, first, ModelKey, "rotated\xff")
	must(t, second.Remove(ModelKey))
	if _, err := first.Get(ModelKey); !errors.Is(err, ErrNotFound) || !errors.Is(first.Remove(ModelKey), ErrNotFound) {
		t.Errorf("after Remove: %v", err)
	}
}

func TestFileStore(t *testing.T) {
	o := fileOptions(t)
	exercise(t, o)
	path := filepath.Join(o.Home, keyFile)
	key, err := os.ReadFile(path)
	must(t, err)

	must(t, os.WriteFile(path, fmt.Appendf(nil, "\ufeff%s\r\n", bytes.TrimSpace(key)), 0o600))
	create(t, o)
	must(t, os.Chmod(path, 0o644))
	_, err = Open(o)
	wantError(t, err, "chmod 600")

	must(t, os.Remove(path))
	_, err = Create(o)
	wantError(t, err, "master key is missing", "restore")
	if _, err := os.Stat(path); err == nil {
		t.Error("Create made a new key for an old vault")
	}
}

func TestCreateKeepsAKeyWithoutAVault(t *testing.T) {
	o := fileOptions(t)
	key := create(t, o).Key("store")
	must(t, os.Remove(filepath.Join(o.Home, vaultFile)))
	if !bytes.Equal(key, create(t, o).Key("store")) {
		t.Error("Create replaced the master key")
	}
}

func TestPassphraseStore(t *testing.T) {
	o := Options{Kind: "passphrase", Home: t.TempDir(), Passphrase: saying("")}
	_, err := Create(o)
	wantError(t, err, "empty")
	o.Passphrase = saying("correct horse")
	exercise(t, o)
	hometest.WantPrivate(t, o.Home, "correct horse")

	o.Passphrase = saying("wrong horse")
	if _, err := Create(o); !errors.Is(err, ErrPassphrase) || strings.Contains(err.Error(), "horse") {
		t.Errorf("with a wrong passphrase: %v", err)
	}
	o.Passphrase = nil
	_, err = Open(o)
	wantError(t, err, "ALBERT_PASSPHRASE_FILE")
}

func TestSystemdStore(t *testing.T) {
	o := Options{Kind: "systemd", Home: t.TempDir()}
	credentials := t.TempDir()
	for _, dir := range []string{"", credentials} {
		t.Setenv("CREDENTIALS_DIRECTORY", dir)
		wantError(t, Available(o.Kind), "systemd-creds encrypt", "LoadCredentialEncrypted")
	}
	provide := func(key string) { must(t, os.WriteFile(filepath.Join(credentials, Credential), []byte(key), 0o600)) }
	provide("short")
	_, err := Create(o)
	wantError(t, err, "fewer than 32")
	provide(strings.Repeat("a", 44) + "\n")
	exercise(t, o)
	provide(strings.Repeat("b", 44) + "\n")
	_, err = Open(o)
	wantError(t, err, "does not open")
}

func TestWrongKindOfStore(t *testing.T) {
	o := fileOptions(t)
	create(t, o)
	o.Kind = "passphrase"
	_, err := Create(o)
	wantError(t, err, `made with the "file" secret store`)
	wantError(t, Available("drawer"), "choose keychain, passphrase, systemd or file")
}

func TestAChangedVaultIsRefusedAndKept(t *testing.T) {
	s := create(t, fileOptions(t))
	must(t, s.Set("TOKEN", New(decoy), nil))
	path := filepath.Join(s.home, vaultFile)
	data, err := os.ReadFile(path)
	must(t, err)
	for i := range data {
		data[i] ^= 1
		must(t, os.WriteFile(path, data, 0o600))
		_, err := s.Get("TOKEN")
		wantError(t, err, vaultFile)
		wantError(t, s.Set("OTHER", New(decoy), nil), vaultFile)
		data[i] ^= 1
	}
	if got := s.Scrub(decoy); got != redacted {
		t.Errorf("with a damaged vault Scrub gives %q", got)
	}
}

func TestBadInputIsNotEchoed(t *testing.T) {
	s := create(t, fileOptions(t))
	for name, err := range map[string]error{
		"value as name": s.Set(decoy, New("v"), nil),
		"value as host": s.Set("A", New("v"), []string{decoy}),
		"no name":       s.Set("", New(decoy), nil),
		"flag as name":  s.Set("--host", New(decoy), nil),
		"long name":     s.Set(strings.Repeat("a", maxName+1), New(decoy), nil),
		"blank value":   s.Set("A", New(" \n"), nil),
		"huge value":    s.Set("A", New(strings.Repeat(decoy, maxValue)), nil),
		"URL as host":   s.Set("A", New(decoy), []string{"https://example.com"}),
		"wildcard":      s.Set("A", New(decoy), []string{"*.example.com"}),
		"bad port":      s.Set("A", New(decoy), []string{"example.com:70000"}),
		"remove":        s.Remove(decoy),
	} {
		if err == nil || strings.Contains(err.Error(), "decoy") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if entries, err := s.List(); err != nil || len(entries) != 0 {
		t.Errorf("stored %v, %v", entries, err)
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	o := fileOptions(t)
	var writers sync.WaitGroup
	for i := range 12 {
		writers.Go(func() {
			s, err := Create(o)
			if err == nil {
				err = s.Set(fmt.Sprint("NAME", i), New(decoy), nil)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if entries, err := create(t, o).List(); err != nil || len(entries) != 12 {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestSecretsCannotBePrinted(t *testing.T) {
	s := create(t, fileOptions(t))
	must(t, s.Set("A", New(decoy), nil))
	wantSecret(t, s, "A", decoy)
	v := New(decoy)
	var out bytes.Buffer
	for _, holder := range []any{v, &v, struct{ Key Value }{v}, struct{ key Value }{v}, map[string]Value{"k": v}, s} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x"} {
			fmt.Fprintf(&out, verb, holder)
		}
		must(t, json.NewEncoder(&out).Encode(holder))
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "key", holder)
	}
	if text := out.String(); s.Scrub(text) != text || strings.Contains(text, "decoy") || !strings.Contains(text, redacted) {
		t.Error(text)
	}
	if !(Value{}).Empty() || v.Empty() {
		t.Error("only the zero Value is empty")
	}
}

func BenchmarkGet(b *testing.B) {
	s := create(b, fileOptions(b))
	must(b, s.Set(ModelKey, New(decoy), nil))
	for b.Loop() {
		_, err := s.Get(ModelKey)
		must(b, err)
	}
}

func BenchmarkOpenWithPassphrase(b *testing.B) {
	o := Options{Kind: "passphrase", Home: b.TempDir(), Passphrase: saying("correct horse")}
	for b.Loop() {
		create(b, o)
	}
}
