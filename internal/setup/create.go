package setup

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"albert/internal/home"
	"albert/internal/seal"
	"albert/internal/secret"
)

//go:embed persona.md
var persona []byte

// Create writes and seals the first set-up in dir. The config comes last, so a
// crash leaves a folder that is not set up yet.
func Create(dir string, secrets *secret.Store, configText, constitutionText []byte) (*Sealed, error) {
	files := seal.Files{Config: configText, Constitution: constitutionText}
	if err := Check(dir, files); err != nil {
		return nil, err
	}
	if _, err := os.Lstat(filepath.Join(dir, home.Persona)); errors.Is(err, fs.ErrNotExist) {
		if err := home.WriteFile(filepath.Join(dir, home.Persona), persona); err != nil {
			return nil, err
		}
	}
	if err := home.WriteFile(filepath.Join(dir, home.Constitution), constitutionText); err != nil {
		return nil, err
	}
	if err := home.WriteFile(filepath.Join(dir, home.Config), configText); err != nil {
		return nil, err
	}
	onDisk, err := seal.Read(dir)
	if err != nil {
		return nil, err
	}
	files.Binary = onDisk.Binary
	if err := seal.Sign(dir, SealKey(secrets), files); err != nil {
		return nil, err
	}
	return Verify(dir, onDisk, secrets)
}
