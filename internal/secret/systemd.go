package secret

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"albert/internal/crypt"
	"albert/internal/home"
)

// Credential names the systemd credential that holds the master key.
const Credential = "albert-master-key"

const systemdSteps = `Make the credential once, if you have none:
  head -c 32 /dev/urandom | base64 | sudo systemd-creds encrypt --name=` + Credential + ` - /etc/albert.cred
Then run this command again with it, in a service or like this:
  sudo systemd-run --pty --uid="$USER" -p LoadCredentialEncrypted=` + Credential + `:/etc/albert.cred "$(command -v albert)" COMMAND`

// credential reads the key that systemd decrypted for this service. Albert
// cannot write a credential, so a master key that came from a backup lies in
// the file wrapped, encrypted under it.
type credential struct{ wrapped string }

func (credential) available() error {
	_, err := readCredential()
	return err
}

func readCredential() ([]byte, error) {
	dir := os.Getenv("CREDENTIALS_DIRECTORY")
	if dir == "" {
		return nil, errors.New("systemd gave this process no credentials. " + systemdSteps)
	}
	material, err := os.ReadFile(filepath.Join(dir, Credential))
	if err != nil {
		return nil, fmt.Errorf("read the systemd credential: %w. %s", err, systemdSteps)
	}
	return material, nil
}

func (c credential) load() ([]byte, error) {
	wrapped, err := os.ReadFile(c.wrapped)
	if errors.Is(err, fs.ErrNotExist) {
		return readCredential()
	}
	if err != nil {
		return nil, err
	}
	box, err := credentialBox()
	if err != nil {
		return nil, err
	}
	material, err := box.Open(wrapped)
	if err != nil {
		return nil, fmt.Errorf("the systemd credential does not open %s; use the one that this home was restored with", c.wrapped)
	}
	return material, nil
}

func (c credential) save(material []byte) error {
	box, err := credentialBox()
	if err != nil {
		return err
	}
	return home.WriteFile(c.wrapped, box.Seal(material))
}

func credentialBox() (crypt.Box, error) {
	material, err := readCredential()
	if err != nil {
		return crypt.Box{}, err
	}
	outer, err := newStore(Options{}, material)
	if err != nil {
		return crypt.Box{}, err
	}
	return crypt.NewBox(outer.Key("wrap")), nil
}
