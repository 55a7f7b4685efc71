package secret

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"albert/internal/home"
)

// errNoKey is the one failure of load after which a new key may be saved.
var errNoKey = errors.New("the master key is missing")

// A keeper holds the material that the master key is derived from.
type keeper interface {
	available() error
	load() ([]byte, error)
	save(material []byte) error
}

func keeperOf(o Options) (keeper, error) {
	switch o.Kind {
	case "keychain":
		return keychain{idFile: filepath.Join(o.Home, keychainIDFile)}, nil
	case "passphrase":
		return passphrase{path: filepath.Join(o.Home, lockedKeyFile), ask: o.Passphrase}, nil
	case "systemd":
		return credential{wrapped: filepath.Join(o.Home, wrappedKeyFile)}, nil
	case "file":
		return plainFile{path: filepath.Join(o.Home, keyFile)}, nil
	}
	return nil, fmt.Errorf("unknown secret store %q; choose keychain, passphrase, systemd or file", o.Kind)
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data) // Never fails.
	return data
}

func newKeyMaterial() []byte {
	return hex.AppendEncode(nil, randomBytes(keySize))
}

// trimKeyMaterial drops what an editor or echo adds around a key.
func trimKeyMaterial(material []byte) string {
	return strings.Trim(strings.TrimPrefix(string(material), "\ufeff"), " \t\r\n")
}

func masterKey(material []byte) ([]byte, error) {
	trimmed := trimKeyMaterial(material)
	if len(trimmed) < keySize {
		return nil, fmt.Errorf("the master key has fewer than %d characters; restore it, or for a new home "+
			"make one with `head -c 32 /dev/urandom | base64`", keySize)
	}
	return hkdf.Extract(sha256.New, []byte(trimmed), nil)
}

// readKeyFile reads a file without which there is no master key.
func readKeyFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: there is no %s", errNoKey, path)
	}
	return data, err
}

// plainFile keeps the key in a file that only its owner can read.
type plainFile struct{ path string }

func (plainFile) available() error { return nil }

func (f plainFile) load() ([]byte, error) {
	if info, err := os.Stat(f.path); err == nil && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("other users can open the master key; run `chmod 600 %s`", f.path)
	}
	return readKeyFile(f.path)
}

func (f plainFile) save(material []byte) error {
	return home.WriteFile(f.path, fmt.Appendf(nil, "%s\n", material))
}
