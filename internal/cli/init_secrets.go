package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"albert/internal/home"
	"albert/internal/secret"
)

const (
	initMaxKey      = 16 << 10
	shortPassphrase = 8
)

func (w *wizard) openStore() (err error) {
	if w.secrets != nil {
		return nil
	}
	kind := cmp.Or(w.flags.secretStore, w.answers.SecretStore)
	if kind == "" {
		if kind, err = w.chooseStore(); err != nil {
			return err
		}
	}
	passphrase := w.passphrase
	if w.answers.SecretStore == "" && w.interactive() && !initHasPassphraseFile() {
		passphrase = w.newPassphrase
	}
	if w.secrets, err = secret.Create(secret.Options{Kind: kind, Home: w.home, Passphrase: passphrase}); err != nil {
		return err
	}
	w.answers.SecretStore = kind
	return nil
}

func initHasPassphraseFile() bool { return os.Getenv("ALBERT_PASSPHRASE_FILE") != "" }

// chooseStore takes the keychain, or else what the owner has provided for. The
// key file protects least, so only the owner can choose it.
func (w *wizard) chooseStore() (string, error) {
	noKeychain := secret.Available("keychain")
	switch {
	case noKeychain == nil:
		return "keychain", nil
	case secret.Available("systemd") == nil:
		return "systemd", nil
	case initHasPassphraseFile():
		return "passphrase", nil
	case !w.asking:
		return "", noKeychain // it names --secret-store
	}
	w.warnf("There is no keychain here. Where should Albert keep the key to its data?\n")
	return w.pick("Secret store", [][2]string{
		{"passphrase", "locked with a passphrase that you type at each start"},
		{"systemd", "a systemd credential, for a service"},
		{"file", "a plain file: whoever can read your files can read your secrets"},
	})
}

func (w *wizard) newPassphrase() (secret.Value, error) {
	for {
		first, err := w.askSecret("New passphrase (it cannot be recovered)")
		if err != nil {
			return secret.Value{}, err
		}
		if first.Empty() {
			w.warnf("It cannot be empty.\n")
			continue
		}
		if utf8.RuneCountInString(first.Reveal()) < shortPassphrase {
			w.warnf("That is short enough to guess, for anyone who gets a copy of your files. To choose another, press Enter.\n")
		}
		second, err := w.askSecret("The same again")
		if err != nil || first.Reveal() == second.Reveal() {
			return first, err
		}
		w.warnf("The two differ.\n")
	}
}

func (w *wizard) chooseKey() (err error) {
	if w.flags.keyOnStdin {
		return w.readKey()
	}
	name := secret.ModelKey
	if w.answers.KeyOwner != w.answers.Provider {
		name = initShelf(w.answers.Provider)
	}
	if w.key, err = w.secrets.Get(name); !errors.Is(err, secret.ErrNotFound) {
		return err
	}
	switch {
	case w.asking && w.answers.Model == "" && w.preset().BaseURL == "":
		// Asked before the model, a key that is typed ahead does not become its name.
		typed, err := w.askSecret("API key (not shown; Enter if the server needs none)")
		w.key = secret.New(strings.TrimSpace(typed.Reveal()))
		return err
	case !w.preset().NeedsKey:
		return nil // if the server wants one after all, the check will ask
	case w.asking:
		return w.askKey()
	}
	return initMissing("the API key", "--api-key-stdin")
}

func (w *wizard) askKey() error {
	for {
		typed, err := w.askSecret("API key (not shown)")
		if err != nil {
			return err
		}
		if key := strings.TrimSpace(typed.Reveal()); key != "" {
			w.key = secret.New(key)
			return nil
		}
	}
}

func (w *wizard) readKey() error {
	if w.interactive() {
		return w.askKey()
	}
	data, err := io.ReadAll(io.LimitReader(w.in, initMaxKey+1))
	if err != nil {
		return fmt.Errorf("read the API key: %w", err)
	}
	text, err := home.Text(data)
	key := strings.TrimSpace(text)
	if err != nil || len(data) > initMaxKey || strings.Contains(key, "\n") || (key == "" && w.preset().NeedsKey) {
		return errors.New("standard input must hold the API key, on one line, and nothing else")
	}
	w.key = secret.New(key)
	return nil
}

// initShelf names the secret that keeps a provider's key while another is in use.
func initShelf(provider string) string { return secret.ModelKey + "." + provider }

// shelveKey puts the stored key aside if it is another provider's, so that it is
// neither lost nor sent to the new one.
func (w *wizard) shelveKey() error {
	owner := w.answers.KeyOwner
	if owner == w.answers.Provider {
		return nil
	}
	key, err := w.secrets.Get(secret.ModelKey)
	if err == nil {
		if err = w.secrets.Set(initShelf(cmp.Or(owner, "earlier")), key, nil); err == nil {
			err = w.secrets.Remove(secret.ModelKey)
		}
	}
	if err != nil && !errors.Is(err, secret.ErrNotFound) {
		return err
	}
	w.answers.KeyOwner = w.answers.Provider
	return nil
}

func (w *wizard) storeKey() error {
	if stored, _ := w.secrets.Get(secret.ModelKey); w.key.Empty() || stored.Reveal() == w.key.Reveal() {
		return nil
	}
	if w.before != nil {
		if err := w.before.Announce("the owner asked `albert init` to set " + secret.ModelKey); err != nil {
			return err
		}
	}
	return w.secrets.Set(secret.ModelKey, w.key, nil)
}
