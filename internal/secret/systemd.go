package secret

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Credential names the systemd credential that holds the master key.
const Credential = "albert-master-key"

const systemdSteps = `Make the credential once, if you have none:
  head -c 32 /dev/urandom | base64 | sudo systemd-creds encrypt --name=` + Credential + ` - /etc/albert.cred
Then run Albert with it, in a service or like this:
  sudo systemd-run --pty --uid="$USER" -p LoadCredentialEncrypted=` + Credential + `:/etc/albert.cred "$(command -v albert)" init --secret-store systemd`

// credential reads the key that systemd decrypted for this service.
type credential struct{}

func (c credential) available() error {
	_, err := c.load()
	return err
}

func (credential) load() ([]byte, error) {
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

func (credential) save([]byte) error {
	return errors.New("only the administrator can make a systemd credential. " + systemdSteps)
}
