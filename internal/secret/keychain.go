package secret

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/zalando/go-keyring"

	"albert/internal/home"
)

const (
	keychainService = "albert"
	// unlockTimeout leaves the owner time to answer the keychain's own dialog.
	unlockTimeout = 2 * time.Minute
)

var errKeychainLocked = errors.New("it is locked")

// keychain keeps the key in the operating system's keychain. The entry has a
// random name that the home folder remembers, so two homes never share an
// entry and a home that is moved keeps its own.
type keychain struct{ idFile string }

func (keychain) available() error {
	if err := probeKeychain(); err != nil {
		return fmt.Errorf("the OS keychain cannot be used: %w; unlock it in a desktop session, "+
			"or set up with --secret-store passphrase, systemd or file", err)
	}
	return nil
}

func (k keychain) load() ([]byte, error) {
	id, err := readKeyFile(k.idFile)
	if err != nil {
		return nil, err
	}
	material, err := k.call(func() (string, error) { return keyring.Get(keychainService, keychainEntry(string(id))) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil, fmt.Errorf("%w: the OS keychain has no entry %q", errNoKey, keychainEntry(string(id)))
	}
	return []byte(material), err
}

func (k keychain) save(material []byte) error {
	id := home.NewID()
	_, err := k.call(func() (string, error) {
		return "", keyring.Set(keychainService, keychainEntry(id), string(material))
	})
	if err != nil {
		return err
	}
	return home.WriteFile(k.idFile, []byte(id+"\n"))
}

func keychainEntry(id string) string { return "master-key-" + strings.TrimSpace(id) }

// call guards a call of the keyring library, which would launch a session bus
// where there is none, and wait for ever for a dialog that nobody sees.
func (k keychain) call(f func() (string, error)) (string, error) {
	if err := probeKeychain(); err != nil && !errors.Is(err, errKeychainLocked) {
		if _, unset := os.Stat(k.idFile); unset != nil {
			return "", cmp.Or(k.available(), err)
		}
		// Another store is no remedy for a home whose key is in this one.
		return "", fmt.Errorf("the OS keychain, which holds the master key, cannot be reached: %w; unlock it in a desktop session and try again", err)
	}
	type result struct {
		text string
		err  error
	}
	done := make(chan result, 1)
	go func() {
		text, err := f()
		done <- result{text, err}
	}()
	select {
	case r := <-done:
		if r.err != nil {
			return "", fmt.Errorf("the OS keychain refused: %w; unlock it and try again", r.err)
		}
		return r.text, nil
	case <-time.After(unlockTimeout):
		return "", errors.New("the OS keychain did not answer; unlock it and try again")
	}
}
