package backup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"albert/internal/change"
	"albert/internal/home"
	"albert/internal/setup"
	"albert/internal/store"
)

// snapshotName is where a backup keeps what a running Albert would change under it.
const snapshotName = "backup.tmp"

// snapshot fixes the database and the undo journal in dir. The audit log is
// read after them, so it holds all that they refer to.
func snapshot(ctx context.Context, sealed *setup.Sealed, dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	database := filepath.Join(sealed.Dir, home.Store)
	if _, err := os.Stat(database); !errors.Is(err, fs.ErrNotExist) {
		if err := store.Snapshot(database, filepath.Join(dir, home.Store), sealed.Secrets.Key("store")); err != nil {
			return err
		}
	}
	return change.Snapshot(ctx, filepath.Join(sealed.Dir, home.Changes), filepath.Join(dir, home.Changes))
}
