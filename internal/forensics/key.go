// Package forensics reads the quarantine, with a key that the orchestrator
// never loads.
package forensics

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"
	"github.com/zalando/go-keyring"

	"albert/internal/home"
	"albert/internal/quarantine"
)

const (
	keyFile = "forensics.key"
	// recipientFile names the key, wherever that is now.
	recipientFile   = "forensics.pub"
	keychainService = "albert-forensics"
	maxKeyBytes     = 64 << 10
)

// NewKey makes the quarantine and its key, kept in the keychain or else in
// Albert's home, and returns the public half. It never replaces a key, not even
// one that was moved away, since the evidence would be lost with it. A home that has
// joined a keeper gets the keeper's public key, and no key of its own.
func NewKey(dir string, keychain bool) (recipient string, err error) {
	folder := filepath.Join(dir, home.Quarantine)
	if err := quarantine.MakeFolder(folder); err != nil {
		return "", fmt.Errorf("make the quarantine: %w", err)
	}
	if quarantine.Joined(folder) {
		return quarantine.Recipient(quarantine.Link(folder))
	}
	if recipient, err = readRecipient(dir); !errors.Is(err, fs.ErrNotExist) {
		return recipient, err
	}
	key, err := readKey(filepath.Join(dir, keyFile))
	if errors.Is(err, fs.ErrNotExist) {
		key, err = generate(dir, keychain)
	}
	if err != nil {
		return "", fmt.Errorf("make the quarantine's key: %w", err)
	}
	recipient = key.Recipient().String()
	return recipient, home.WriteFile(filepath.Join(dir, recipientFile), []byte(recipient+"\n"))
}

func generate(dir string, keychain bool) (*age.X25519Identity, error) {
	//nolint:staticcheck // A post-quantum recipient would be a 2,000-character line in config.toml.
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, err
	}
	if keychain {
		return key, keyring.Set(keychainService, key.Recipient().String(), key.String())
	}
	return key, home.WriteFile(filepath.Join(dir, keyFile), []byte(key.String()+"\n"))
}

func readRecipient(dir string) (string, error) {
	data, err := os.ReadFile(filepath.Join(dir, recipientFile))
	return strings.TrimSpace(string(data)), err
}

// findKey returns the key on this machine, and the way to remove it.
func findKey(dir string) (key *age.X25519Identity, remove func() error, err error) {
	name := filepath.Join(dir, keyFile)
	if key, err = readKey(name); !errors.Is(err, fs.ErrNotExist) {
		return key, func() error { return os.Remove(name) }, err
	}
	recipient, err := readRecipient(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("%s has no quarantine key; set ALBERT_HOME, run `albert init`, or pass --key FILE", dir)
	}
	text, err := keyring.Get(keychainService, recipient)
	if err != nil {
		return nil, nil, fmt.Errorf("the key is neither in %s nor in the keychain (%w); if you moved it, pass --key FILE", dir, err)
	}
	key, err = parseKey([]byte(text), "the keychain's entry")
	return key, func() error { return keyring.Delete(keychainService, recipient) }, err
}

func readKey(name string) (*age.X25519Identity, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxKeyBytes))
	if err != nil {
		return nil, err
	}
	return parseKey(data, name)
}

// parseKey never quotes what it read.
func parseKey(data []byte, source string) (*age.X25519Identity, error) {
	if text, err := home.Text(data); err == nil {
		for line := range strings.Lines(text) {
			if key, err := age.ParseX25519Identity(strings.TrimSpace(line)); err == nil {
				return key, nil
			}
		}
	}
	return nil, fmt.Errorf("%s holds no key; use the file that `albert-forensics move-key` wrote", source)
}

// moveKey removes the key from this machine once its copy is safely written.
func moveKey(dir, to string) error {
	key, remove, err := findKey(dir)
	if err != nil {
		return err
	}
	// Claiming the name first keeps a file that is already there.
	claim, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w; name a new file in a folder that exists", err)
	}
	if err := errors.Join(claim.Close(), home.WriteFile(to, []byte(key.String()+"\n"))); err != nil {
		return fmt.Errorf("the key stays where it was: %w", errors.Join(err, os.Remove(to)))
	}
	if err := remove(); err != nil {
		return fmt.Errorf("the key is in %s, but also still on this machine: %w", to, err)
	}
	return nil
}
