package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "albert/internal/alberttest"
)

// withManager runs albert with stand-ins for systemctl and loginctl as its whole
// PATH. They note their arguments in the file "calls", and loginctl refuses.
func withManager(a *Albert, variables ...string) func(arguments ...string) (string, bool) {
	bin := filepath.Join(a.User, "bin")
	for name, code := range map[string]string{"systemctl": "0", "loginctl": "1"} {
		Must(a.T, os.Chmod(a.Write(filepath.Join(bin, name), "#!/bin/sh\necho "+name+` "$@" >>"$HOME/calls"; exit `+code), 0o700))
	}
	return func(arguments ...string) (string, bool) {
		cmd := exec.Command(filepath.Join(Bin, "albert"), arguments...)
		cmd.Env = append([]string{"HOME=" + a.User, "ALBERT_HOME=" + a.Home, "PATH=" + bin}, variables...)
		output, err := cmd.CombinedOutput()
		return string(output), err == nil
	}
}

// saying checks a run of withManager.
func saying(t *testing.T, succeeds bool, parts ...string) func(string, bool) {
	return func(output string, succeeded bool) {
		t.Helper()
		Want(t, "the success of a command that said "+output, succeeded, succeeds)
		WantIn(t, output, parts...)
	}
}

func TestAServiceIsInstalledCheckedAndRemoved(t *testing.T) {
	// Not parallel: a script cannot run while the fork of another test holds it open.
	a := New(t)
	run, unit, calls := withManager(a), filepath.Join(a.User, ".config/systemd/user/albert.service"), filepath.Join(a.User, "calls")
	saying(t, true, "ALBERT_HOME="+a.Home)(run("service", "install", "--print"))
	saying(t, false, "no service is installed")(run("service", "status"))
	Want(t, "what --print left", a.Read(unit)+a.Read(calls), Absent+Absent)
	saying(t, true, "sudo loginctl enable-linger")(run("service", "install"))
	saying(t, false, "does not answer", "journalctl")(run("service", "status"))
	a.Serve()
	saying(t, true, "is running")(run("service", "status"))
	saying(t, true, "Removed")(run("service", "uninstall"))
	saying(t, false, "end it first")(run("service", "install"))
	Want(t, "the unit", a.Read(unit), Absent)
	WantIn(t, a.Read(calls), "--user daemon-reload", "--user reenable albert.service", "--user restart", "--user disable --now")
}

func TestAServiceNeedsAStoreThatOpensUnattended(t *testing.T) {
	a := start(t)
	restore := append(backUp(a), "--yes", "--secret-store")
	b := newMachine(t, a)
	vault := "ALBERT_PASSPHRASE_FILE=" + b.Write(filepath.Join(b.User, "vault"), "decoy")
	saying(t, true)(withManager(b, vault)(append(restore, "passphrase")...))
	saying(t, false, "nobody to ask", "--secret-store systemd")(withManager(b)("service", "install"))
	saying(t, false, "the agent can read")(withManager(b, "ALBERT_PASSPHRASE_FILE="+b.Write("vault", "decoy"))("service", "install"))
	saying(t, true, vault)(withManager(b, vault)("service", "install", "--print"))

	c := newMachine(t, a)
	credential := c.Write(filepath.Join(c.User, "credentials", "albert-master-key"), "a decoy credential of more than 32 characters")
	saying(t, true)(withManager(c, "CREDENTIALS_DIRECTORY="+filepath.Dir(credential))(append(restore, "systemd")...))
	saying(t, true, "sudo install -m 644")(withManager(c)("service", "install"))
	WantIn(t, c.Read(filepath.Join(c.Home, "albert.service")), "LoadCredentialEncrypted=albert-master-key:/etc/albert.cred")
	Want(t, "the commands that ran", c.Read(filepath.Join(c.User, "calls")), Absent)
}
