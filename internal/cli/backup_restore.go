package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"albert/internal/backup"
	"albert/internal/forensics"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/terminal"
)

type restoreFlags struct {
	passphraseFile, store string
	folders               []string
	yes                   bool
}

func (a *app) restoreCommand() *cobra.Command {
	var flags restoreFlags
	cmd := plainCommand("restore FILE", "Make a new home folder from a backup",
		"albert restore albert.age\nalbert restore albert.age --secret-store file --folder /mnt/old/notes=~/notes",
		func(ctx context.Context, args []string) error { return a.restore(ctx, args[0], flags) })
	cmd.Long = "Shows what a backup holds, and seals it for this machine and this binary. It overwrites nothing.\n" +
		"Paths in your old home folder move to your new one. Work that was unfinished does not run again."
	cmd.Flags().StringVar(&flags.passphraseFile, backupPassphraseFlag, "", "read the backup's passphrase from this file")
	cmd.Flags().StringVar(&flags.store, "secret-store", "", "keychain, passphrase, systemd or file; the keychain if there is one")
	cmd.Flags().StringArrayVar(&flags.folders, "folder", nil, "a folder's new place, as OLD=NEW; can be repeated")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "trust what is shown without asking")
	return cmd
}

func (a *app) restore(ctx context.Context, file string, flags restoreFlags) error {
	options, err := a.restoreOptions(file, flags)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	r, err := a.openBackup(ctx, options)
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	defer r.Close()
	a.showRestore(r.Review)
	answer := make(chan error, 1)
	go func() { answer <- a.agree(flags.yes, "Is this your backup, and should Albert follow it?") }()
	select {
	case err = <-answer:
	case <-ctx.Done():
		err = terminal.ErrInterrupted
	}
	if err != nil {
		return err
	}
	if err := r.Commit(a.newVaultPassphrase, func(dir string) (string, error) { return forensics.NewKey(dir, options.Store == "keychain") }); err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	a.printf("Restored to %s, and sealed. Stop the old Albert before you start this one; `albert doctor` checks the set-up.\n", a.home)
	return nil
}

// openBackup shows its progress from when it has the passphrase.
func (a *app) openBackup(ctx context.Context, options backup.Options) (*backup.Restore, error) {
	ask, over := options.Passphrase, func() {}
	defer func() { over() }()
	options.Passphrase = func() (secret.Value, error) {
		passphrase, err := ask()
		over = a.working("reading the backup")
		return passphrase, err
	}
	return backup.Open(ctx, options)
}

func (a *app) restoreOptions(file string, flags restoreFlags) (o backup.Options, err error) {
	o = backup.Options{File: file, Home: a.home, Store: flags.store, Folders: map[string]string{}}
	o.Passphrase = func() (secret.Value, error) {
		return a.backupPassphrase(flags.passphraseFile, func() (secret.Value, error) { return a.askSecret("Passphrase of the backup") })
	}
	if err := backup.CheckVacant(a.home); err != nil {
		return o, err
	}
	for _, move := range flags.folders {
		from, to, _ := strings.Cut(move, "=")
		if from = filepath.Clean(from); to == "" || !filepath.IsAbs(from) && !strings.HasPrefix(from, "~/") {
			return o, fmt.Errorf("--folder takes OLD=NEW, with OLD as the old machine had it, not %q", move)
		}
		if o.Folders[from], err = setup.Folder(a.home, to); err != nil {
			return o, err
		}
	}
	if o.Store == "" {
		if o.Store, err = (&wizard{app: a, asking: a.interactive() && !flags.yes}).chooseStore(); err != nil {
			return o, err
		}
	}
	return o, secret.Available(o.Store)
}

func (a *app) newVaultPassphrase() (secret.Value, error) {
	if initHasPassphraseFile() || !a.interactive() {
		return a.passphrase()
	}
	a.warnf("Choose the passphrase that opens Albert on this machine.\n")
	return (&wizard{app: a}).newPassphrase()
}

func (a *app) showRestore(review backup.Review) {
	terminal.NewScreen(a.out).Diff(review.Diff)
	a.printf("\n")
	a.field("Backup of", when(review.Made))
	a.field("Model", review.Config.Model+" at "+review.Config.BaseURL)
	a.field("Workspaces", strings.Join(review.Config.Workspaces, ", "))
	a.field("References", strings.Join(review.Config.References, ", "))
	a.field("Secret store", review.Config.SecretStore)
	for _, entry := range review.Secrets {
		if len(entry.Hosts) > 0 {
			entry.Name += ", sent to " + strings.Join(entry.Hosts, ", ")
		}
		a.field("Secret", entry.Name)
	}
	a.field("Paired with", strings.Join(review.Paired, ", "))
	a.field("Audit log", fmt.Sprintf("%d authentic entries", review.AuditEntries))
	a.field("Quarantine", "starts empty, with a new quarantine_key; earlier evidence stays on the old machine")
	for _, note := range review.Notes {
		a.field("Note", note)
	}
	a.showWarnings(review.Warnings)
}
