package seal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"albert/internal/home"
)

// Check returns nil if f is what was sealed, and a *Mismatch if it is not, or
// if the seal is missing or forged. It finishes a Commit that a crash cut short.
func Check(dir string, key []byte, f Files) error {
	sealed, err := load(dir, key)
	if errors.Is(err, errMissing) || errors.Is(err, errForged) {
		m := compare(Files{}, f)
		m.unsealed = err
		return m
	}
	if err != nil {
		return err
	}
	if m := compare(sealed.Files, f); len(m.Changed) > 0 || m.Binary {
		return m
	}
	if stamp, _ := binaryStamp(); stamp != sealed.Stamp || len(sealed.Replacing) > 0 {
		// Read gives the same files with or without this, so a full disk need not stop the start.
		_ = locked(dir, func() error { return refresh(dir, key) })
	}
	return nil
}

// Sign seals f, which Read returned.
func Sign(dir string, key []byte, f Files) error {
	return locked(dir, func() error {
		if old, err := load(dir, key); err == nil {
			if err := old.writeOwed(dir); err != nil {
				return err
			}
		}
		return stamped(f).save(dir, key)
	})
}

// Commit writes the files of f that differ from those on disk, and seals f.
// The seal is written first and holds the new files, so after a crash Read
// gives either all the old files or all the new.
func Commit(dir string, key []byte, f Files) error {
	return locked(dir, func() error {
		r := stamped(f)
		var err error
		if r.Replacing, err = differing(dir, f); err != nil {
			return err
		}
		if err := r.save(dir, key); err != nil || len(r.Replacing) == 0 {
			return err
		}
		if err := r.finish(dir, key); err != nil {
			return fmt.Errorf("the change is sealed, and the next start will finish writing it: %w", err)
		}
		return nil
	})
}

func locked(dir string, f func() error) error {
	release, err := home.WaitLock(filepath.Join(dir, lockFile))
	if err != nil {
		return err
	}
	defer release()
	return f()
}

// stamped gives the record of f. It vouches for the running binary only after
// hashing it, since f.Binary may have come from a forged seal.
func stamped(f Files) record {
	r := record{Files: f}
	if hash, stamp, err := hashBinary(); err == nil && hash == f.Binary {
		r.Stamp = stamp
	}
	return r
}

// refresh finishes a Commit, and stamps a binary that was copied or touched but not changed.
func refresh(dir string, key []byte) error {
	old, err := load(dir, key)
	if err != nil {
		return err
	}
	r := stamped(old.Files)
	r.Replacing = old.Replacing
	if r.Stamp == old.Stamp && len(r.Replacing) == 0 {
		return nil
	}
	return r.finish(dir, key)
}

// differing gives the digest of each file on disk that is not as in f.
func differing(dir string, f Files) (map[string]string, error) {
	digests := map[string]string{}
	for _, p := range f.parts() {
		if len(*p.data) > maxFile {
			return nil, tooLarge(p.name)
		}
		old, err := readFile(filepath.Join(dir, p.name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if !bytes.Equal(old, *p.data) || (err != nil && p.name != home.Tools) {
			digests[p.name] = digest(old)
		}
	}
	return digests, nil
}

func (r record) finish(dir string, key []byte) error {
	if err := r.writeOwed(dir); err != nil {
		return err
	}
	r.Replacing = nil
	return r.save(dir, key)
}

func (r record) writeOwed(dir string) error {
	for _, p := range r.Files.parts() {
		path := filepath.Join(dir, p.name)
		old, err := readFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if !r.owes(p.name, old) {
			continue
		}
		// An owner who keeps the file elsewhere and links to it keeps the link.
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if err := home.WriteFile(path, *p.data); err != nil {
			return err
		}
	}
	return nil
}
