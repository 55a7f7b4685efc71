package secret

import (
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"albert/internal/home"
)

// The files that this package keeps in the home folder.
const (
	vaultFile      = "secrets.vault"
	lockFile       = "secrets.lock"
	keyFile        = "master.key"
	lockedKeyFile  = "master.locked"
	wrappedKeyFile = "master.wrapped"
	keychainIDFile = "keychain.id"
)

const keySize = 32

// Options says where the master key is kept.
type Options struct {
	// Kind is keychain, passphrase, systemd or file.
	Kind string
	Home string
	// Passphrase is called at most once, and only by the passphrase store.
	Passphrase func() (Value, error)
}

// Entry describes a secret without its value.
type Entry struct {
	Name string
	// Hosts are the only hosts that may be sent the secret.
	Hosts []string
}

// Store is an opened secret store. It is safe for concurrent use, and several
// processes may have the same one open.
type Store struct {
	kind, home string
	material   Value // what master is derived from
	master     Value
	scrubber   scrubber
	last       atomic.Pointer[snapshot]
}

// Available returns nil if that kind of store can work here, or else why not.
func Available(kind string) error {
	keeper, err := keeperOf(Options{Kind: kind})
	if err != nil {
		return err
	}
	return keeper.available()
}

// Create opens the store, and first makes its master key and its vault if they
// do not exist. It never replaces either.
func Create(o Options) (*Store, error) {
	keeper, err := keeperOf(o)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.Home, 0o700); err != nil {
		return nil, err
	}
	release, err := home.WaitLock(filepath.Join(o.Home, lockFile))
	if err != nil {
		return nil, err
	}
	defer release()
	if _, err := os.Lstat(filepath.Join(o.Home, vaultFile)); !errors.Is(err, fs.ErrNotExist) {
		return Open(o)
	}
	material, err := keeper.load()
	if errors.Is(err, errNoKey) {
		material = newKeyMaterial()
		err = keeper.save(material)
	}
	if err != nil {
		return nil, err
	}
	s, err := newStore(o, material)
	if err != nil {
		return nil, err
	}
	if err := s.write(vault{}); err != nil {
		return nil, err
	}
	return s, nil
}

// Open opens a store that Create made.
func Open(o Options) (*Store, error) {
	keeper, err := keeperOf(o)
	if err != nil {
		return nil, err
	}
	// Look at the vault first, so that nobody types a passphrase in vain.
	if _, err := readVault(o.Home, o.Kind); err != nil {
		return nil, err
	}
	material, err := keeper.load()
	if errors.Is(err, errNoKey) {
		return nil, fmt.Errorf("%w; nothing in %s can be decrypted without it: restore it, "+
			"or move that folder away and run `albert init`", err, o.Home)
	}
	if err != nil {
		return nil, err
	}
	s, err := newStore(o, material)
	if err != nil {
		return nil, err
	}
	if _, err := s.read(); err != nil {
		return nil, err
	}
	return s, nil
}

func newStore(o Options, material []byte) (*Store, error) {
	master, err := masterKey(material)
	if err != nil {
		return nil, err
	}
	s := &Store{kind: o.Kind, home: o.Home, material: New(trimKeyMaterial(material)), master: New(string(master))}
	s.scrubber.learn(trimKeyMaterial(material))
	return s, nil
}

// Key derives the 32-byte key for one purpose from the master key.
func (s *Store) Key(purpose string) []byte {
	key, err := hkdf.Expand(sha256.New, []byte(s.master.Reveal()), "albert/"+purpose, keySize)
	if err != nil {
		panic(err) // HKDF refuses only lengths that are constant here.
	}
	return key
}

// Get reads a secret from the vault, so a changed one takes effect at once.
func (s *Store) Get(name string) (Value, error) {
	value, _, err := s.GetBound(name)
	return value, err
}

// GetBound is Get, with the hosts that this very value is bound to.
func (s *Store) GetBound(name string) (Value, []string, error) {
	if err := CheckName(name); err != nil {
		return Value{}, nil, err
	}
	secrets, err := s.read()
	if err != nil {
		return Value{}, nil, err
	}
	found, ok := secrets[name]
	if !ok {
		return Value{}, nil, fmt.Errorf("%w: %s; add it with `albert secret set %[2]s`", ErrNotFound, name)
	}
	return New(string(found.Value)), slices.Clone(found.Hosts), nil
}

// Check says why Set would refuse its arguments.
func Check(name string, v Value, hosts []string) error {
	_, err := normalHosts(hosts)
	return errors.Join(CheckName(name), checkValue(v), err)
}

// Set adds or replaces a secret, together with the hosts that it is bound to.
func (s *Store) Set(name string, v Value, hosts []string) error {
	if err := errors.Join(CheckName(name), checkValue(v)); err != nil {
		return err
	}
	hosts, err := normalHosts(hosts)
	if err != nil {
		return err
	}
	return s.update(func(secrets vault) error {
		secrets[name] = item{Value: []byte(v.Reveal()), Hosts: hosts}
		s.scrubber.learn(v.Reveal())
		return nil
	})
}

// CheckStored fails unless there is such a secret. Its error does not repeat the name.
func (s *Store) CheckStored(name string) error {
	_, err := s.Get(name)
	if errors.Is(err, ErrNotFound) {
		return fmt.Errorf("%w; `albert secret list` shows the names", ErrNotFound)
	}
	return err
}

// Remove deletes a secret.
func (s *Store) Remove(name string) error {
	if err := s.CheckStored(name); err != nil {
		return err
	}
	return s.update(func(secrets vault) error {
		delete(secrets, name)
		return nil
	})
}

// Discard is Remove for a secret that need not exist.
func (s *Store) Discard(name string) error {
	if err := s.Remove(name); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

// List describes every secret, in order of name.
func (s *Store) List() ([]Entry, error) {
	secrets, err := s.read()
	if err != nil {
		return nil, err
	}
	return secrets.entries(), nil
}

func (v vault) entries() []Entry {
	entries := make([]Entry, 0, len(v))
	for _, name := range slices.Sorted(maps.Keys(v)) {
		entries = append(entries, Entry{Name: name, Hosts: v[name].Hosts})
	}
	return entries
}

// Scrub replaces each stored value in text, in plain or in a common encoding,
// with a placeholder. Values that this Store once saw stay covered.
func (s *Store) Scrub(text string) string {
	// Reading learns what another process has added. If the vault has become
	// unreadable, Get gives out nothing new either.
	_, _ = s.read()
	return s.scrubber.scrub(text)
}
