package secret

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

// busConfig describes a session bus that starts no service by itself.
const busConfig = `<busconfig><type>session</type><listen>unix:path=%s</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

func daemon(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("needs %s (Debian: dbus, gnome-keyring)", program)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = []string{"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir, "DBUS_SESSION_BUS_ADDRESS=unix:path=" + dir + "/bus"}
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

// privateBus starts a session bus for this test alone, and returns its folder.
func privateBus(t *testing.T) string {
	dir := t.TempDir()
	config := filepath.Join(dir, "bus.conf")
	must(t, os.WriteFile(config, fmt.Appendf(nil, busConfig, dir+"/bus"), 0o600))
	cmd := daemon(t, dir, "dbus-daemon", "--config-file", config, "--nofork", "--print-address")
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+dir+"/bus")
	return dir
}

func startKeyring(t *testing.T, dir string) {
	cmd := daemon(t, dir, "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	cmd.Stdin = strings.NewReader("login password")
	must(t, cmd.Start())
	for deadline := time.Now().Add(30 * time.Second); Available("keychain") != nil && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
}

func TestGnomeKeyring(t *testing.T) {
	dir := privateBus(t)
	wantError(t, Available("keychain"), "no Secret Service", "--secret-store")
	startKeyring(t, dir)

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

	bus, err := dbus.Connect(os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	must(t, err)
	defer bus.Close()
	must(t, bus.Object(secretService, "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.Lock", 0,
		[]dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}).Err)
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
