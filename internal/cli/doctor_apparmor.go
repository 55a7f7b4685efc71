package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"albert/internal/home"
	"albert/internal/sandbox/namespaces"
)

// Paths below the root of the file system.
const (
	apparmorParser  = "sbin/apparmor_parser"
	apparmorProfile = "etc/apparmor.d/albert"
	apparmorBinary  = "usr/local/bin/albert"
)

func (a *app) doctorFixSandbox(ctx context.Context) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	if os.Geteuid() != 0 {
		return fmt.Errorf("only root can install the profile; run `sudo %s doctor --fix-sandbox`", binary)
	}
	allowed, err := apparmorInstall(ctx, "/", binary)
	if err != nil {
		return err
	}
	a.printf("Installed and loaded /%s, which lets %s make its sandbox.\n", apparmorProfile, allowed)
	if allowed != binary {
		a.printf("That is a copy that only root can change. Run it from now on, and remove %s.\n", binary)
	}
	a.printf("Check it as yourself: %s doctor\n", allowed)
	return nil
}

// apparmorInstall lets binary use user namespaces, and gives the path that the
// profile names. Whoever can replace that file gets the right too, so a binary
// that others can change is first copied to where they cannot.
func apparmorInstall(ctx context.Context, root, binary string) (allowed string, err error) {
	parser, profile := filepath.Join(root, apparmorParser), filepath.Join(root, apparmorProfile)
	if _, err := os.Stat(parser); err != nil {
		return "", errors.New("AppArmor is not installed, so it is not what blocks the sandbox; run `albert doctor` as yourself to see what does")
	}
	old, _ := os.ReadFile(profile)
	allowed = binary
	if !apparmorOnlyMine(root, binary) {
		allowed = filepath.Join(root, apparmorBinary)
		if !home.Absent(allowed) && string(old) != namespaces.AppArmorProfile(allowed) {
			return "", fmt.Errorf("%s can be changed without root, and %s is taken; run `sudo install %[1]s %[2]s` to replace it, then try again with that", binary, allowed)
		}
		if err := apparmorCopy(root, binary, allowed); err != nil {
			return "", err
		}
	}
	text := []byte(namespaces.AppArmorProfile(allowed))
	// Loading comes first: a profile that AppArmor rejects must not be left for the next boot.
	load := exec.CommandContext(ctx, parser, "--replace")
	load.Stdin = bytes.NewReader(text)
	if said, err := load.CombinedOutput(); err != nil {
		return "", fmt.Errorf("AppArmor did not load the profile (%w), which needs AppArmor 4 or later: %s", err, bytes.TrimSpace(said))
	}
	return allowed, apparmorWrite(profile, text, 0o644)
}

func apparmorCopy(root, from, to string) error {
	if !apparmorOnlyMine(root, filepath.Dir(to)) {
		return fmt.Errorf("%s is missing, or can be changed without root; install Albert in a folder that only root can change, then try again", filepath.Dir(to))
	}
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return apparmorWrite(to, program, 0o755)
}

func apparmorWrite(path string, data []byte, mode os.FileMode) error {
	if err := home.WriteFile(path, data); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}

// apparmorOnlyMine reports whether this user alone can change path and each folder between it and root.
func apparmorOnlyMine(root, path string) bool {
	for ; path != root && path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Lstat(path)
		if err != nil || info.Mode().Perm()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			return false
		}
	}
	return true
}
