package secret

import (
	"bytes"
	"net"
	"os"
	"path/filepath"
	"testing"

	"albert/internal/secret/keyringtest"
)

func TestGnomeKeyring(t *testing.T) {
	bus := keyringtest.NewBus(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", bus.Address)
	wantError(t, Available("keychain"), "no Secret Service", "--secret-store")
	bus.Unlock()

	o := Options{Kind: "keychain", Home: filepath.Join(t.TempDir(), "home")}
	exercise(t, o)
	key := create(t, o).Key("store")
	moved := Options{Kind: "keychain", Home: o.Home + "-moved"}
	must(t, os.Rename(o.Home, moved.Home))
	if bytes.Equal(key, create(t, o).Key("store")) {
		t.Error("two homes share a key")
	}
	if !bytes.Equal(key, create(t, moved).Key("store")) {
		t.Error("a moved home lost its key")
	}

	must(t, os.WriteFile(filepath.Join(o.Home, keychainIDFile), []byte("elsewhere"), 0o600))
	_, err := Create(o)
	wantError(t, err, "master key is missing", "master-key-elsewhere")

	bus.Lock()
	wantError(t, Available("keychain"), "locked")
	_, err = Open(moved)
	wantError(t, err, "unlock it")
}

func TestKeychainWithoutAWorkingBus(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "bus")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+socket)
	_, err := Create(Options{Kind: "keychain", Home: t.TempDir()})
	wantError(t, err, "no session bus", "--secret-store")

	silent, err := net.Listen("unix", socket)
	must(t, err)
	defer silent.Close()
	wantError(t, Available("keychain"), "does not answer")
}
