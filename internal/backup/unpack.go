package backup

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"albert/internal/change"
	"albert/internal/home"
	"albert/internal/secret"
)

// ErrPassphrase means that the passphrase does not open the backup.
var ErrPassphrase = errors.New("wrong passphrase for this backup")

// belongs reports whether a backup can hold such an entry.
func belongs(h *tar.Header) bool {
	if !filepath.IsLocal(h.Name) || path.Clean(h.Name) != h.Name {
		return false
	}
	parts := strings.Split(h.Name, "/")
	isFile, isFolder := h.Typeflag == tar.TypeReg, h.Typeflag == tar.TypeDir
	switch parts[0] {
	case home.Config, home.Constitution, home.Tools, home.Persona, home.Store, anchorName:
		return len(parts) == 1 && isFile
	case home.Audit:
		return len(parts) == 1 && isFolder || len(parts) == 2 && isFile
	case home.Changes:
		// Any other file could be a landing, which the next start would carry out.
		return len(parts) == 1 && isFolder || len(parts) == 2 && isFile && change.IsPack(parts[1])
	case home.Pinned:
		// Inside pinned/KIND/HASH, a link is covered by the hash and followed only in a sandbox.
		return isFolder || len(parts) > 1 && isFile || len(parts) > 3 && h.Typeflag == tar.TypeSymlink
	}
	return false
}

// unpacker writes an archive that nobody vouches for into an empty folder.
type unpacker struct {
	archive *tar.Reader
	root    *os.Root
	// folders are those made so far. Every entry lies directly in one, so none is reached through a link.
	folders map[string]bool
	// room starts at the file's size: nothing is compressed, so only a sparse entry can claim more.
	room int64
}

// unpack reads the whole file, so what it returns is authentic to the last byte.
func (r *Restore) unpack(ctx context.Context, file *os.File, passphrase secret.Value) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	plain, err := decrypt(interruptible{ctx, file}, passphrase)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(r.site.stage)
	if err != nil {
		return err
	}
	defer root.Close()
	u := unpacker{archive: tar.NewReader(plain), root: root, folders: map[string]bool{".": true}, room: info.Size()}
	if r.about, r.keys, err = u.readStart(); err != nil {
		return err
	}
	if err := u.extractAll(); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, plain)
	return damaged(err)
}

func decrypt(in io.Reader, passphrase secret.Value) (io.Reader, error) {
	identity, err := age.NewScryptIdentity(passphrase.Reveal())
	if err != nil {
		return nil, ErrPassphrase // it is empty
	}
	identity.SetMaxWorkFactor(maxWork)
	plain, err := age.Decrypt(in, identity)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, ErrPassphrase
	}
	return plain, damaged(err)
}

func damaged(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("the backup is cut short or damaged (%w); copy it again, or use an earlier one", err)
}

func (u *unpacker) readStart() (about manifest, keys *secret.Import, err error) {
	data, err := u.read(manifestName)
	if err != nil {
		return about, nil, err
	}
	if err := json.Unmarshal(data, &about); err != nil {
		return about, nil, damaged(err)
	}
	if about.Format != format {
		return about, nil, fmt.Errorf("the backup has format %d, and this release reads %d; upgrade Albert", about.Format, format)
	}
	if data, err = u.read(keysName); err != nil {
		return about, nil, err
	}
	keys, err = secret.ReadExport(secret.New(string(data)))
	return about, keys, damaged(err)
}

func (u *unpacker) read(name string) ([]byte, error) {
	header, err := u.archive.Next()
	if err != nil {
		return nil, damaged(err)
	}
	if header.Name != name || header.Size > maxInMemory {
		return nil, errors.New("the file opens, but `albert backup` did not write it")
	}
	data, err := io.ReadAll(u.archive)
	return data, damaged(err)
}

func (u *unpacker) extractAll() error {
	for range maxEntries {
		header, err := u.archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		if !belongs(header) || !u.folders[path.Dir(header.Name)] {
			return fmt.Errorf("the backup holds %.200q, which `albert backup` never writes; do not trust this file", header.Name)
		}
		if u.room -= header.Size; u.room < 0 {
			return damaged(fmt.Errorf("%.200q is larger than the rest of the file", header.Name))
		}
		if err := u.extract(header); err != nil {
			return err
		}
	}
	return fmt.Errorf("the backup holds more than %d files, which is the limit", maxEntries)
}

func (u *unpacker) extract(h *tar.Header) error {
	switch h.Typeflag {
	case tar.TypeDir:
		u.folders[h.Name] = true
		return u.root.Mkdir(h.Name, 0o700)
	case tar.TypeSymlink:
		return u.root.Symlink(h.Linkname, h.Name)
	}
	file, err := u.root.OpenFile(h.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|h.FileInfo().Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, u.archive)
	// Pinned copies are too many to sync one by one, and their hashes show any loss.
	if err == nil && !strings.HasPrefix(h.Name, home.Pinned) {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Op != "read" {
		return home.WriteError(file.Name(), err)
	}
	return damaged(err)
}
