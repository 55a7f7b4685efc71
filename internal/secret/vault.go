package secret

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"albert/internal/crypt"
	"albert/internal/home"
)

// The vault file is one line, vaultMagic and the kind of store, and then the
// encrypted JSON of a vault.
const vaultMagic = "albert vault 1 "

type vault map[string]item

type item struct {
	Value []byte   `json:"value"`
	Hosts []string `json:"hosts,omitempty"`
}

// snapshot saves decrypting a vault whose bytes have not changed.
type snapshot struct {
	encrypted []byte
	secrets   func() vault // A closure, for the same reason as in Value.
}

func readVault(dir, kind string) (encrypted []byte, err error) {
	path := filepath.Join(dir, vaultFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; restore it from a backup, or run `albert init`", err)
	}
	if err != nil {
		return nil, err
	}
	header, encrypted, _ := bytes.Cut(data, []byte("\n"))
	madeWith, ok := bytes.CutPrefix(header, []byte(vaultMagic))
	if !ok {
		return nil, fmt.Errorf("%s is damaged, or from a newer release; restore it from a backup, or upgrade Albert", path)
	}
	if string(madeWith) != kind {
		return nil, fmt.Errorf("%s was made with the %.20q secret store, not %q; use that store, "+
			"or move the folder away and run `albert init`", path, madeWith, kind)
	}
	return encrypted, nil
}

// read returns the secrets that are on disk now. The caller must not change them.
func (s *Store) read() (vault, error) {
	encrypted, err := readVault(s.home, s.kind)
	if err != nil {
		return nil, err
	}
	if last := s.last.Load(); last != nil && bytes.Equal(last.encrypted, encrypted) {
		return last.secrets(), nil
	}
	var secrets vault
	plain, err := crypt.NewBox(s.Key("vault")).Open(encrypted)
	if err != nil || json.Unmarshal(plain, &secrets) != nil {
		return nil, fmt.Errorf("the master key in the %s store does not open %s: one of them was changed; "+
			"restore it from a backup", s.kind, filepath.Join(s.home, vaultFile))
	}
	for _, each := range secrets {
		s.scrubber.learn(string(each.Value))
	}
	s.last.Store(&snapshot{encrypted, func() vault { return secrets }})
	return secrets, nil
}

func (s *Store) write(secrets vault) error {
	plain, err := json.Marshal(secrets)
	if err != nil {
		return err
	}
	data := append([]byte(vaultMagic+s.kind+"\n"), crypt.NewBox(s.Key("vault")).Seal(plain)...)
	return home.WriteFile(filepath.Join(s.home, vaultFile), data)
}

// update changes the vault under a lock, so that no other process's change is lost.
func (s *Store) update(change func(vault) error) error {
	release, err := home.WaitLock(filepath.Join(s.home, lockFile))
	if err != nil {
		return err
	}
	defer release()
	secrets, err := s.read()
	if err != nil {
		return err
	}
	secrets = maps.Clone(secrets)
	if err := change(secrets); err != nil {
		return err
	}
	home.RemoveLeftovers(filepath.Join(s.home, vaultFile)) // or a secret could outlive its removal in one
	return s.write(secrets)
}
