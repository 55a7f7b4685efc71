package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"albert/internal/backup"
	"albert/internal/home"
	"albert/internal/layer"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/terminal"
	"albert/internal/wording"
)

const backupPassphraseFlag = "passphrase-file"

func (a *app) backupCommand() *cobra.Command {
	var passphraseFile string
	var exposed bool
	cmd := plainCommand("backup FILE", "Write keys, rules and history to one encrypted file",
		"albert backup ~/albert.age\nalbert backup /mnt/disk/albert.age --passphrase-file ~/.ssh/albert-backup",
		func(ctx context.Context, args []string) error { return a.backup(ctx, args[0], passphraseFile, exposed) })
	cmd.Long = "Writes one file, encrypted to a passphrase, that `albert restore` opens on any machine.\n" +
		"Albert can be running. Your workspaces and the quarantine are not in it."
	cmd.Flags().StringVar(&passphraseFile, backupPassphraseFlag, "", "read the backup's passphrase from this file")
	cmd.Flags().BoolVar(&exposed, "even-if-readable", false, "write it into a folder that the agent can read")
	return cmd
}

func (a *app) backup(ctx context.Context, name, passphraseFile string, exposed bool) error {
	sealed, err := setup.Open(a.home, a.passphrase)
	if err != nil {
		return err
	}
	path, err := backup.CheckTarget(sealed, name)
	if err != nil {
		return err
	}
	if agentReads(sealed, path) {
		if !exposed {
			return fmt.Errorf("the agent can read %s, and could pass the backup on or replace it; name a file elsewhere, or add --even-if-readable", filepath.Dir(path))
		}
		a.warnOf([]string{"The agent can read " + path + ". Only its passphrase guards your keys."})
	}
	if passphraseFile != "" && agentReads(sealed, passphraseFile) {
		return fmt.Errorf("the agent can read %s; keep the passphrase outside its folders", passphraseFile)
	}
	passphrase, err := a.backupPassphrase(passphraseFile, a.newBackupPassphrase)
	if err != nil {
		return err
	}
	if err := sealed.Announce("the owner asked for a backup, with every key, in " + path); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	over := a.working("writing the backup")
	written, err := backup.Write(ctx, sealed, path, passphrase)
	over()
	if err != nil {
		return err
	}
	a.printf("Wrote %s (%s). It opens only with its passphrase.\n", path, wording.Size(written))
	a.printf("Not in it: the files in your workspaces, and the evidence in %s with its key.\n", filepath.Join(a.home, home.Quarantine))
	return nil
}

// agentReads reports whether a file is in the agent's reach with no grant. In doubt, it is.
func agentReads(sealed *setup.Sealed, name string) bool {
	if setup.MissingFolders(sealed.Config) != nil {
		// A folder that is gone is no reason to go without a backup.
		present := *sealed
		present.Config.Workspaces, present.Config.References = sealed.WithoutMissing(sealed.Config.Workspaces), sealed.WithoutMissing(sealed.Config.References)
		sealed = &present
	}
	layers, err := sealed.Layers()
	path, unplaced := filepath.Abs(name)
	if err != nil || unplaced != nil {
		return true
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	place := layers.Of(path).Layer
	return place != layer.Hidden && place != layer.Undeclared
}

func (a *app) backupPassphrase(file string, ask func() (secret.Value, error)) (secret.Value, error) {
	if file != "" {
		return readPassphrase(file, "--"+backupPassphraseFlag)
	}
	passphrase, err := ask()
	if errors.Is(err, terminal.ErrNone) {
		err = errors.New("the backup needs its passphrase; run this in a terminal, or name a file that holds it with --" + backupPassphraseFlag)
	}
	return passphrase, err
}

func (a *app) newBackupPassphrase() (secret.Value, error) {
	if a.interactive() {
		a.warnf("Choose a passphrase of %d characters or more for this backup.\n", backup.MinPassphrase)
	}
	for {
		passphrase, err := (&wizard{app: a}).newPassphrase()
		if err != nil {
			return passphrase, err
		}
		if err = backup.CheckPassphrase(passphrase); err == nil {
			return passphrase, nil
		}
		a.warnf("Too short: %v.\n", err)
	}
}
