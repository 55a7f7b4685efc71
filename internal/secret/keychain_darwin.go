package secret

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// probeKeychain asks whether this account has a default keychain. It shows no
// dialog, and so cannot tell whether that one is locked.
func probeKeychain() error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if exec.CommandContext(ctx, "/usr/bin/security", "default-keychain").Run() != nil {
		return errors.New("this account has no default keychain")
	}
	return nil
}
