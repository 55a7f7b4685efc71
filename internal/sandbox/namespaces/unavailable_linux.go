package namespaces

import (
	"fmt"
	"io/fs"
	"strings"

	"albert/internal/sandbox"
)

// unavailable explains why no guest came up. root is the host's file system.
func unavailable(root fs.FS, cause error) error {
	setting := func(name string) string {
		value, _ := fs.ReadFile(root, "proc/sys/"+name) // most kernels lack some of these
		return strings.TrimSpace(string(value))
	}
	exists := func(name string) bool {
		_, err := fs.Stat(root, name)
		return err == nil
	}
	fix := "Albert needs Linux 5.12 or later, with user namespaces and overlayfs"
	switch {
	case exists(".dockerenv") || exists("run/.containerenv"):
		fix = "this container forbids namespaces; run Albert outside it, or start it with " +
			"the `--security-opt` settings of deploy/docker/compose.yaml"
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		fix = "AppArmor restricts user namespaces here; run `sudo albert doctor --fix-sandbox`"
	case setting("kernel/unprivileged_userns_clone") == "0":
		fix = "user namespaces are off; run `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case setting("user/max_user_namespaces") == "0":
		fix = "user namespaces are off; run `sudo sysctl user.max_user_namespaces=15000`"
	}
	return fmt.Errorf("%w (%w): %s", sandbox.ErrUnavailable, cause, fix)
}
