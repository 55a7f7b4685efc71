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

// Create writes and seals the first set-up in dir. A persona or constitution
// that is already there is kept, but only the given texts are signed: any other
// content comes back as a *seal.Mismatch, for the owner to review.
func Create(dir string, secrets *secret.Store, configText, constitutionText []byte) (*Sealed, error) {
	files := seal.Files{Config: configText, Constitution: constitutionText}
	if err := Check(dir, files); err != nil {
		return nil, err
	}
	if err := writeNew(filepath.Join(dir, home.Persona), persona); err != nil {
		return nil, err
	}
	if err := writeNew(filepath.Join(dir, home.Constitution), constitutionText); err != nil {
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

func writeNew(path string, data []byte) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return home.WriteFile(path, data)
}
