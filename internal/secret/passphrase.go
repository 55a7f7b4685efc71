package secret

import (
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"golang.org/x/crypto/argon2"

	"albert/internal/crypt"
	"albert/internal/home"
)

// The locked key file is lockedMagic, a salt, and the encrypted key.
const (
	lockedMagic = "albert argon2id 1\n"
	saltSize    = 16
)

// The second recommended setting of RFC 9106.
const (
	argonPasses = 3
	argonKiB    = 64 << 10
	argonLanes  = 4
)

// ErrPassphrase means that the passphrase did not unlock the master key.
var ErrPassphrase = errors.New("wrong passphrase")

// passphrase keeps the key in a file that is encrypted under a passphrase.
type passphrase struct {
	path string
	ask  func() (Value, error)
}

func (passphrase) available() error { return nil }

func (p passphrase) load() ([]byte, error) {
	data, err := readKeyFile(p.path)
	if err != nil {
		return nil, err
	}
	data, ok := bytes.CutPrefix(data, []byte(lockedMagic))
	if !ok || len(data) < saltSize {
		return nil, fmt.Errorf("%s is damaged; restore it from a backup", p.path)
	}
	box, err := p.box(data[:saltSize])
	if err != nil {
		return nil, err
	}
	material, err := box.Open(data[saltSize:])
	if err != nil {
		return nil, fmt.Errorf("%w for %s; try again", ErrPassphrase, p.path)
	}
	return material, nil
}

func (p passphrase) save(material []byte) error {
	salt := randomBytes(saltSize)
	box, err := p.box(salt)
	if err != nil {
		return err
	}
	return home.WriteFile(p.path, slices.Concat([]byte(lockedMagic), salt, box.Seal(material)))
}

func (p passphrase) box(salt []byte) (crypt.Box, error) {
	if p.ask == nil {
		return crypt.Box{}, errors.New("the secret store needs a passphrase; use a terminal, or set ALBERT_PASSPHRASE_FILE")
	}
	phrase, err := p.ask()
	if err != nil {
		return crypt.Box{}, err
	}
	if phrase.Empty() {
		return crypt.Box{}, errors.New("the passphrase is empty; try again")
	}
	defer debug.FreeOSMemory() // Or an idle orchestrator would hold Argon2's memory.
	return crypt.NewBox(argon2.IDKey([]byte(phrase.Reveal()), salt, argonPasses, argonKiB, argonLanes, keySize)), nil
}
