package backup

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"filippo.io/age"

	"albert/internal/home"
	"albert/internal/secret"
	"albert/internal/setup"
)

// MinPassphrase is in characters. Whoever has the file can guess at leisure.
const MinPassphrase = 12

const anchorName = home.Audit + ".head"

var errChanged = errors.New("the set-up changed during the backup, so nothing was written; run it again")

// CheckPassphrase says why a new backup cannot have this passphrase.
func CheckPassphrase(passphrase secret.Value) error {
	if utf8.RuneCountInString(passphrase.Reveal()) < MinPassphrase {
		return fmt.Errorf("the passphrase guards all your keys, so it needs at least %d characters", MinPassphrase)
	}
	return nil
}

// Write backs a home up to path, which CheckTarget gave. Albert can be running.
// After any failure, path is as it was.
func Write(ctx context.Context, sealed *setup.Sealed, path string, passphrase secret.Value) (size int64, err error) {
	if err := CheckPassphrase(passphrase); err != nil {
		return 0, err
	}
	release, err := home.TryLock(filepath.Join(sealed.Dir, "backup.lock"))
	if errors.Is(err, home.ErrLocked) {
		return 0, errors.New("another backup of this home is under way; wait for it to end")
	}
	if err != nil {
		return 0, err
	}
	defer release()
	frozen := filepath.Join(sealed.Dir, snapshotName)
	defer os.RemoveAll(frozen)
	if err := snapshot(ctx, sealed, frozen); err != nil {
		return 0, err
	}
	return replace(path, func(file io.Writer) error {
		return encrypt(file, passphrase, func(archive *tar.Writer) error {
			return (&packer{ctx, archive, make([]byte, 64<<10)}).pack(sealed, frozen)
		})
	})
}

// replace is home.WriteFile for content that is too large to hold.
func replace(path string, fill func(io.Writer) error) (size int64, err error) {
	temp, err := os.CreateTemp(filepath.Dir(path), ".albert-backup-*")
	if err != nil {
		return 0, home.WriteError(path, err)
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	out := bufio.NewWriterSize(temp, 256<<10)
	unfilled := fill(out)
	// The buffer remembers a failed write, which tells it from a failed read.
	if err := out.Flush(); err != nil {
		return 0, home.WriteError(path, err)
	}
	if unfilled != nil {
		return 0, unfilled
	}
	if size, err = temp.Seek(0, io.SeekCurrent); err == nil {
		err = temp.Sync()
	}
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return 0, home.WriteError(path, err)
	}
	return size, home.SyncDir(filepath.Dir(path))
}

func encrypt(out io.Writer, passphrase secret.Value, fill func(*tar.Writer) error) error {
	recipient, err := age.NewScryptRecipient(passphrase.Reveal())
	if err != nil {
		return err
	}
	recipient.SetWorkFactor(work)
	encrypted, err := age.Encrypt(out, recipient)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(encrypted)
	if err := fill(archive); err != nil {
		return err
	}
	return errors.Join(archive.Close(), encrypted.Close())
}

type packer struct {
	ctx     context.Context
	archive *tar.Writer
	buffer  []byte
}

func (p *packer) pack(sealed *setup.Sealed, frozen string) error {
	if err := p.addSetUp(sealed); err != nil {
		return err
	}
	// The anchor goes before the log, which may be ahead of it but never behind.
	if err := p.addSteady(sealed.Dir, anchorName); err != nil {
		return err
	}
	for _, tree := range [][2]string{{sealed.Dir, home.Audit}, {frozen, home.Store}, {frozen, home.Changes}, {sealed.Dir, home.Pinned}} {
		if err := p.addTree(tree[0], tree[1]); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w (%w)", errChanged, err)
		} else if err != nil {
			return err
		}
	}
	// Under another seal, the copies that this one pins may have been swept away.
	now, err := sealed.Reload()
	if err == nil && now.Files.Digest() != sealed.Files.Digest() {
		return errChanged
	}
	return err
}

func (p *packer) addSetUp(sealed *setup.Sealed) error {
	user, err := setup.UserHome()
	if err != nil {
		return err
	}
	about, err := json.Marshal(manifest{Format: format, Made: time.Now(), UserHome: user})
	if err != nil {
		return err
	}
	keys, err := sealed.Secrets.Export()
	if err != nil {
		return err
	}
	return errors.Join(
		p.add(manifestName, about), p.add(keysName, []byte(keys.Reveal())),
		p.add(home.Config, sealed.Files.Config), p.add(home.Constitution, sealed.Files.Constitution),
		p.add(home.Tools, sealed.Files.Tools), p.addSteady(sealed.Dir, home.Persona))
}

func (p *packer) add(name string, data []byte) error {
	if err := p.archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(data))}); err != nil {
		return err
	}
	_, err := p.archive.Write(data)
	return err
}

// addSteady adds a small file that may be rewritten in place, once two readings agree.
func (p *packer) addSteady(dir, name string) error {
	for last := []byte(nil); p.ctx.Err() == nil; {
		data, err := os.ReadFile(filepath.Join(dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case bytes.Equal(data, last):
			return p.add(name, data)
		}
		last = data
	}
	return context.Cause(p.ctx)
}

// addTree adds dir/top, if it exists. It may be a link; no link below it is followed.
func (p *packer) addTree(dir, top string) error {
	root, err := filepath.EvalSymlinks(filepath.Join(dir, top))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return p.addEntry(path, top+path[len(root):], entry)
	})
}

func (p *packer) addEntry(path, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: int64(info.Mode() & 0o700)}
	switch entry.Type() {
	case 0:
		header.Typeflag, header.Size = tar.TypeReg, info.Size()
	case fs.ModeDir:
		header.Typeflag = tar.TypeDir
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = os.Readlink(path); err != nil {
			return err
		}
	}
	if !belongs(header) {
		return fmt.Errorf("%s is not one of Albert's files, and no restore would take it; move it away", path)
	}
	if err := p.archive.WriteHeader(header); err != nil || header.Size == 0 {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyBuffer(p.archive, interruptible{p.ctx, io.LimitReader(file, header.Size)}, p.buffer)
	return err
}
