package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"albert/internal/audit"
	"albert/internal/change"
	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/registry"
	"albert/internal/seal"
	"albert/internal/secret"
	"albert/internal/setup"
)

// Options say what to restore, and how this machine differs.
type Options struct {
	File, Home string
	// Passphrase is asked for once the file and the home folder are known to be fit.
	Passphrase func() (secret.Value, error)
	// Store is the kind of secret store that the new home gets.
	Store string
	// Folders gives new places, as absolute paths, for folders of the old machine.
	Folders map[string]string
}

// Review is what the owner sees before the restored home is sealed.
type Review struct {
	Made   time.Time
	Config config.Config
	// Diff shows the whole of the files that will be sealed.
	Diff    string
	Secrets []secret.Entry
	// Paired names each phone that may command Albert.
	Paired       []string
	AuditEntries int64
	// Notes say what will differ from the old machine.
	Notes, Warnings []string
}

// Restore is a backup that is unpacked and checked, but not yet a home.
type Restore struct {
	Review
	site   *site
	about  manifest
	keys   *secret.Import
	files  seal.Files
	moves  moves
	toMake []string
}

// Open prepares a restore, which the caller must Close. No key is on disk before Commit.
func Open(ctx context.Context, o Options) (*Restore, error) {
	if err := CheckVacant(o.Home); err != nil {
		return nil, err
	}
	if info, err := os.Stat(o.File); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || !isAge(o.File) {
		return nil, fmt.Errorf("%s cannot be read as a file that `albert backup` wrote", o.File)
	}
	file, err := os.Open(o.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	passphrase, err := o.Passphrase()
	if err != nil {
		return nil, err
	}
	r := &Restore{}
	if r.site, err = claim(o.Home); err != nil {
		return nil, err
	}
	if err = r.unpack(ctx, file, passphrase); err == nil {
		err = r.prepare(o)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close removes all that a restore without a Commit has made.
func (r *Restore) Close() { r.site.leave() }

func (r *Restore) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Restore) staged(name string) string { return filepath.Join(r.site.stage, name) }

func (r *Restore) prepare(o Options) error {
	r.Made, r.Secrets = r.about.Made, r.keys.List()
	if err := r.fitFiles(o); err != nil {
		return err
	}
	c, rules, err := setup.Parse(r.files)
	if err != nil {
		return err
	}
	if _, err := registry.Parse(r.files.Tools); err != nil {
		return err
	}
	r.Config, r.Warnings = c, setup.IdleRules(rules)
	if c.Backend().Kind().NeedsImage {
		r.note("A backup holds no guest image, so no command runs until `albert sandbox build-image`, or `albert sandbox use` of another back end.")
	}
	if unsealed, ok := errors.AsType[*seal.Mismatch](seal.Check(r.site.stage, r.keys.Key("seal"), r.files)); ok {
		r.Diff = unsealed.Diff
	}
	if err := errors.Join(r.standDown(), r.verifyLog()); err != nil {
		return err
	}
	lost, err := change.Relocate(r.staged(home.Changes), r.moves.path)
	for _, problem := range lost {
		r.Warnings = append(r.Warnings, problem.Error())
	}
	return err
}

func (r *Restore) fitFiles(o Options) error {
	user, err := setup.UserHome()
	if err != nil {
		return err
	}
	if r.files, err = seal.Read(r.site.stage); err != nil {
		return damaged(err)
	}
	r.moves = newMoves(o.Folders, r.about.UserHome, user)
	r.files.Constitution, r.files.Tools = r.moves.text(r.files.Constitution), r.moves.text(r.files.Tools)
	c, err := config.Written(r.files.Config)
	if err != nil {
		return err
	}
	if err := r.moveFolders(&c, o.Folders, user); err != nil {
		return err
	}
	c.SecretStore = o.Store
	r.files.Config, err = config.Update(r.files.Config, func(old *config.Config) { *old = c })
	return err
}

// verifyLog only warns of damage: the log was like that, and stays the evidence of it.
func (r *Restore) verifyLog() (err error) {
	if _, err := os.Stat(r.staged(home.Audit)); errors.Is(err, fs.ErrNotExist) {
		return nil // That Albert never ran.
	}
	r.AuditEntries, err = audit.Verify(r.staged(home.Audit), r.keys.Key("audit"))
	if errors.Is(err, audit.ErrDamaged) {
		r.Warnings, err = append(r.Warnings, err.Error()), nil
	}
	return err
}

// Commit seals what Review shows for the running binary, and makes it the home.
// vault gives the passphrase store its passphrase. newQuarantine makes the
// quarantine of a home folder and gives its public key, which replaces the old one.
func (r *Restore) Commit(vault func() (secret.Value, error), newQuarantine func(dir string) (string, error)) error {
	for _, workspace := range r.toMake {
		if err := r.site.made.add(workspace, 0o755); err != nil {
			return fmt.Errorf("make the workspace: %w; name another place with --folder", err)
		}
	}
	if err := errors.Join(setup.Check(r.site.dir, r.files), r.record()); err != nil {
		return err
	}
	if err := r.keys.Save(secret.Options{Kind: r.Config.SecretStore, Home: r.site.stage, Passphrase: vault}); err != nil {
		return err
	}
	recipient, err := newQuarantine(r.site.stage)
	if err != nil {
		return err
	}
	if r.files.Config, err = config.Update(r.files.Config, func(c *config.Config) { c.QuarantineKey = recipient }); err != nil {
		return err
	}
	if err := seal.Commit(r.site.stage, r.keys.Key("seal"), r.files); err != nil {
		return err
	}
	return r.site.moveIn()
}

// record marks the place where this log parts from the old machine's.
func (r *Restore) record() error {
	log, err := audit.Open(r.staged(home.Audit), r.keys.Key("audit"))
	if err != nil {
		return err
	}
	_, err = log.Append(audit.Entry{Kind: "config", Summary: "restored from a backup of " + r.Made.UTC().Format(time.RFC3339)}, r.Notes)
	return errors.Join(err, log.Close())
}
