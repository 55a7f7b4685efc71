// Package keyringtest runs GNOME Keyring on a session bus that one test has to itself.
package keyringtest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"albert/internal/home/hometest"
)

// busConfig describes a session bus that starts no service by itself.
const busConfig = `<busconfig><type>session</type><listen>%s</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

const (
	service = "org.freedesktop.secrets"
	login   = dbus.ObjectPath("/org/freedesktop/secrets/collection/login")
)

// Bus is a private session bus.
type Bus struct {
	// Address is the value for DBUS_SESSION_BUS_ADDRESS.
	Address string

	t       testing.TB
	dir     string
	conn    *dbus.Conn
	keyring *exec.Cmd
}

// NewBus starts a bus with no keyring on it.
func NewBus(t testing.TB) *Bus {
	t.Helper()
	dir := t.TempDir()
	b := &Bus{Address: "unix:path=" + dir + "/bus", t: t, dir: dir}
	config := filepath.Join(dir, "bus.conf")
	hometest.Must(t, os.WriteFile(config, fmt.Appendf(nil, busConfig, b.Address), 0o600))
	cmd := b.daemon("dbus-daemon", "--config-file", config, "--nofork", "--print-address")
	out, err := cmd.StdoutPipe()
	hometest.Must(t, err)
	hometest.Must(t, cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	hometest.Must(t, err)
	b.conn, err = dbus.Connect(b.Address, dbus.WithContext(t.Context()))
	hometest.Must(t, err)
	return b
}

func (b *Bus) daemon(program string, args ...string) *exec.Cmd {
	b.t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		b.t.Skipf("needs %s (Debian: dbus, gnome-keyring)", program)
	}
	cmd := exec.CommandContext(b.t.Context(), program, args...)
	cmd.Env = []string{"HOME=" + b.dir, "XDG_RUNTIME_DIR=" + b.dir, "DBUS_SESSION_BUS_ADDRESS=" + b.Address}
	b.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

// Unlock starts the keyring with its password, as a login does.
func (b *Bus) Unlock() {
	b.t.Helper()
	b.Stop()
	b.keyring = b.daemon("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	b.keyring.Stdin = strings.NewReader("login password")
	hometest.Must(b.t, b.keyring.Start())
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		var locked bool
		err := b.conn.Object(service, login).StoreProperty("org.freedesktop.Secret.Collection.Locked", &locked)
		if err == nil && !locked {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("the keyring did not unlock: %v", err)
		}
	}
}

// Lock locks the keyring, as a screen saver does.
func (b *Bus) Lock() {
	b.t.Helper()
	hometest.Must(b.t, b.conn.Object(service, "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.Lock", 0, []dbus.ObjectPath{login}).Err)
}

// Stop ends the keyring, if it runs, and waits until the bus has noticed.
func (b *Bus) Stop() {
	b.t.Helper()
	if b.keyring == nil {
		return
	}
	_ = b.keyring.Process.Kill()
	_ = b.keyring.Wait()
	for owned := true; owned; time.Sleep(time.Millisecond) {
		hometest.Must(b.t, b.conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, service).Store(&owned))
	}
}
