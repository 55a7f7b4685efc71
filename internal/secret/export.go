package secret

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

type exported struct {
	Material []byte `json:"master"`
	Secrets  vault  `json:"secrets"`
}

// Export gives the master key and every secret, unencrypted, for a backup.
func (s *Store) Export() (Value, error) {
	secrets, err := s.read()
	if err != nil {
		return Value{}, err
	}
	text, err := json.Marshal(exported{[]byte(s.material.Reveal()), secrets})
	return New(string(text)), err
}

// Import is what Export gave, checked and not yet in any store.
type Import struct {
	keys    *Store
	secrets func() vault // A closure, for the same reason as in Value.
}

// ReadExport holds each secret to the rules of Set, and writes nothing.
func ReadExport(v Value) (*Import, error) {
	var e exported
	if json.Unmarshal([]byte(v.Reveal()), &e) != nil || e.Secrets == nil {
		return nil, errors.New("its keys cannot be read") // The cause could quote one.
	}
	for name, each := range e.Secrets {
		hosts, err := normalHosts(each.Hosts)
		if err := errors.Join(err, CheckName(name), checkValue(New(string(each.Value)))); err != nil {
			return nil, err
		}
		e.Secrets[name] = item{each.Value, hosts}
	}
	keys, err := newStore(Options{}, e.Material)
	if err != nil {
		return nil, err
	}
	return &Import{keys, func() vault { return e.Secrets }}, nil
}

// Key is Store.Key of the store that was exported.
func (i *Import) Key(purpose string) []byte { return i.keys.Key(purpose) }

// List describes every secret, in order of name.
func (i *Import) List() []Entry { return i.secrets().entries() }

// Save makes a store of any kind with the same keys and secrets. It never replaces one.
func (i *Import) Save(o Options) error {
	keeper, err := keeperOf(o)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(o.Home, vaultFile)); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has a secret store already", o.Home)
	}
	material := []byte(i.keys.material.Reveal())
	if err := keeper.save(material); err != nil {
		return err
	}
	s, err := newStore(o, material)
	if err != nil {
		return err
	}
	return s.write(i.secrets())
}
