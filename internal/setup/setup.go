// Package setup turns Albert's home folder into checked, ready-to-use settings.
package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"albert/internal/config"
	"albert/internal/constitution"
	"albert/internal/home"
	"albert/internal/registry"
	"albert/internal/seal"
	"albert/internal/secret"
)

var (
	// ErrNotSetUp means that the home folder has no config.
	ErrNotSetUp = errors.New("no set-up was found; run `albert init`")
	// ErrEdited means that a sealed file changed on disk after it was read.
	ErrEdited = errors.New("a sealed file was edited meanwhile, so nothing was saved; review the edit with `albert seal`, then try again")
)

// Sealed is a set-up whose seal held when it was read. It never changes.
type Sealed struct {
	Dir          string
	Files        seal.Files
	Config       config.Config
	Constitution *constitution.Constitution
	Secrets      *secret.Store
}

// Open reads the set-up in dir and checks its seal. It asks for the passphrase
// only if the secret store needs one. A broken seal is a *seal.Mismatch, and leaves a Note.
func Open(dir string, passphrase func() (secret.Value, error)) (*Sealed, error) {
	files, err := readOrNote(dir)
	if err != nil {
		return nil, err
	}
	secrets, err := OpenSecrets(dir, files, passphrase)
	if err != nil {
		if m := seal.Preview(dir, files); m != nil && slices.Contains(m.Changed, home.Config) {
			noteUnreadable(dir)
		}
		return nil, err
	}
	return (&Sealed{Dir: dir, Secrets: secrets}).Reload()
}

// OpenSecrets opens the store that the config names. It holds the seal's key,
// so this one setting is read before the seal is checked.
func OpenSecrets(dir string, files seal.Files, passphrase func() (secret.Value, error)) (*secret.Store, error) {
	c, err := config.Parse(files.Config)
	if err != nil {
		return nil, broken(dir, err)
	}
	return secret.Open(secret.Options{Kind: c.SecretStore, Home: dir, Passphrase: passphrase})
}

// Reload reads and checks the set-up again, with the same secret store.
func (s *Sealed) Reload() (*Sealed, error) {
	release, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer release()
	files, err := readOrNote(s.Dir)
	if err != nil {
		return nil, err
	}
	next, err := Verify(s.Dir, files, s.Secrets)
	if err != nil {
		s.noteRefusal(files)
	}
	return next, err
}

// Read reads the sealed files in dir and checks nothing.
func Read(dir string) (seal.Files, error) {
	if _, err := os.Stat(filepath.Join(dir, home.Config)); errors.Is(err, fs.ErrNotExist) {
		return seal.Files{}, ErrNotSetUp
	}
	files, err := seal.Read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; put the file back, or create it empty and `albert seal` will show what it held", err)
	}
	return files, err
}

// Verify parses files that were read from dir and checks them against its seal.
func Verify(dir string, files seal.Files, secrets *secret.Store) (*Sealed, error) {
	c, rules, err := Parse(files)
	if err != nil {
		return nil, broken(dir, err)
	}
	if err := seal.Check(dir, SealKey(secrets), files); err != nil {
		return nil, err
	}
	return &Sealed{Dir: dir, Files: files, Config: c, Constitution: rules, Secrets: secrets}, nil
}

// Parse parses the config and the constitution. An error names the file and line.
func Parse(files seal.Files) (config.Config, *constitution.Constitution, error) {
	c, err := config.Parse(files.Config)
	if err != nil {
		return config.Config{}, nil, err
	}
	user, err := UserHome()
	if err != nil {
		return config.Config{}, nil, err
	}
	rules, err := constitution.Parse(files.Constitution, user)
	return c, rules, err
}

// Check says why Albert could not start from files, if they were sealed in dir.
func Check(dir string, files seal.Files) error {
	c, _, err := Parse(files)
	if err == nil {
		_, err = layers(dir, c)
	}
	if err == nil {
		_, err = registry.Parse(files.Tools)
	}
	return err
}

// Replace checks files, writes them and signs them. It returns ErrEdited if the
// files on disk are no longer s.Files. Reload then gives the new set-up.
func (s *Sealed) Replace(files seal.Files) error {
	if err := Check(s.Dir, files); err != nil {
		return err
	}
	return s.commit(files)
}

func (s *Sealed) commit(files seal.Files) error {
	release, err := s.lock()
	if err != nil {
		return err
	}
	defer release()
	current, err := Read(s.Dir)
	if err != nil {
		return err
	}
	if current.Digest() != s.Files.Digest() {
		return ErrEdited
	}
	files.Binary = s.Files.Binary // only `albert seal` accepts another binary
	return seal.Commit(s.Dir, SealKey(s.Secrets), files)
}

// lock keeps another process from seeing the files of one seal beside the next seal.
func (s *Sealed) lock() (release func(), err error) {
	return home.WaitLock(filepath.Join(s.Dir, "setup.lock"))
}

// SealKey is the key that signs the sealed files.
func SealKey(secrets *secret.Store) []byte { return secrets.Key("seal") }

func broken(dir string, err error) error {
	return fmt.Errorf("%w\nFix that file in %s, then run `albert seal`", err, dir)
}
