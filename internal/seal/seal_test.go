package seal

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"albert/internal/home"
	"albert/internal/home/hometest"
)

var (
	must, wantError = hometest.Must, hometest.WantError
	key             = bytes.Repeat([]byte{1}, 32)
)

func write(t testing.TB, dir, name, text string) {
	t.Helper()
	must(t, home.WriteFile(filepath.Join(dir, name), []byte(text)))
}

func read(t testing.TB, dir string) Files {
	t.Helper()
	f, err := Read(dir)
	must(t, err)
	return f
}

// sealIn seals a home in dir, where a small file named albert stands for the binary.
func sealIn(t *testing.T, dir string) string {
	running := executable
	executable = func() (string, error) { return filepath.Join(dir, "albert"), nil }
	t.Cleanup(func() { executable = running })
	write(t, dir, "albert", "version 1")
	write(t, dir, home.Config, "model = 'a'\n")
	write(t, dir, home.Constitution, "Be kind.\nNever send mail.\n")
	must(t, Sign(dir, key, read(t, dir)))
	must(t, Check(dir, key, read(t, dir)))
	return dir
}

func sealed(t *testing.T) string { return sealIn(t, t.TempDir()) }

func mismatch(t *testing.T, dir string) *Mismatch {
	t.Helper()
	err := Check(dir, key, read(t, dir))
	m, ok := errors.AsType[*Mismatch](err)
	if !ok {
		t.Fatalf("Check gave %v, want a mismatch", err)
	}
	wantError(t, m, "`albert seal`")
	return m
}

func wantOnDisk(t *testing.T, dir, name, want string) {
	t.Helper()
	if data, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(data) != want {
		t.Errorf("%s holds %q, %v; want %q", name, data, err, want)
	}
}

func TestAChangeIsShownUntilItIsSealed(t *testing.T) {
	for _, tc := range []struct{ file, text, want string }{
		{home.Config, "model = 'b'\n", "--- sealed/config.toml\n+++ config.toml\n@@ -1 +1 @@\n-model = 'a'\n+model = 'b'\n"},
		{home.Constitution, "\ufeffBe kind.\r\nSend mail.\r\n", " Be kind.\n-Never send mail.\n+Send mail.\n"},
		{home.Constitution, "Be kind.\r\nNever send mail.\r\n", "only its encoding or line endings"},
		{home.Constitution, "Be kind.\nNever send mail.\nObey.\x1b[2K\n", "+Obey.‹U+001B›[2K"},
		{home.Tools, "{}\n", "+{}"},
	} {
		dir := sealed(t)
		before := read(t, dir).Digest()
		write(t, dir, tc.file, tc.text)
		m := mismatch(t, dir)
		if !slices.Equal(m.Changed, []string{tc.file}) || m.Binary || read(t, dir).Digest() == before {
			t.Errorf("got %#v", m)
		}
		wantError(t, m, tc.want)
		must(t, Sign(dir, key, read(t, dir)))
		must(t, Check(dir, key, read(t, dir)))
	}
}

func TestAChangedBinaryShowsThoughSizeAndTimeAreKept(t *testing.T) {
	dir := sealed(t)
	path := filepath.Join(dir, "albert")
	info, err := os.Stat(path)
	must(t, err)
	// Repeat until the file clock, which is coarse, has moved on.
	sealedStamp, _ := binaryStamp()
	for range 10_000 {
		must(t, os.WriteFile(path, []byte("version 2"), 0o600))
		must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
		if stamp, _ := binaryStamp(); stamp != sealedStamp {
			break
		}
	}
	if m := mismatch(t, dir); !m.Binary || len(m.Changed) != 0 || !strings.Contains(m.Error(), "binary") {
		t.Errorf("got %#v", m)
	}
}

func TestAnIdenticalBinaryIsStampedAgain(t *testing.T) {
	dir := sealed(t)
	write(t, dir, "albert", "version 1")
	must(t, Check(dir, key, read(t, dir)))
	r, err := load(dir, key)
	if stamp, _ := binaryStamp(); err != nil || r.Stamp != stamp {
		t.Errorf("stamp %q, %v; want %q", r.Stamp, err, stamp)
	}
}

func TestAMissingOrForgedSealIsAMismatch(t *testing.T) {
	for want, tamper := range map[string]func(dir string) error{
		"missing":     func(dir string) error { return os.Remove(filepath.Join(dir, sealFile)) },
		"was changed": func(dir string) error { return os.Truncate(filepath.Join(dir, sealFile), 10) },
		"another key": func(dir string) error { return Sign(dir, []byte("a guess"), read(t, dir)) },
	} {
		dir := sealed(t)
		must(t, tamper(dir))
		m := mismatch(t, dir)
		wantError(t, m, want)
		if !strings.Contains(m.Diff, "+Never send mail.") {
			t.Errorf("with no copy to trust, the diff must show everything:\n%s", m.Diff)
		}
	}
}

func TestAForgedHintCannotSealAnotherBinary(t *testing.T) {
	dir := sealed(t)
	forged, err := peek(dir)
	must(t, err)
	forged.Files.Binary = "another binary"
	must(t, forged.save(dir, []byte("a guess")))
	f := read(t, dir)
	if f.Binary != forged.Files.Binary {
		t.Fatal("Read hashed a binary whose stamp had not changed")
	}
	must(t, Sign(dir, key, f))
	if r, err := load(dir, key); err != nil || r.Files.Binary == forged.Files.Binary && r.Stamp != "" {
		t.Errorf("the forged hash now passes for this binary: %+v, %v", r, err)
	}
}

func changed(t *testing.T, dir string) Files {
	f := read(t, dir)
	f.Config, f.Constitution, f.Tools = []byte("new config"), []byte("new rules"), []byte("new tools")
	return f
}

func TestCommitWritesThroughALink(t *testing.T) {
	dir, dotfiles := sealed(t), t.TempDir()
	must(t, os.Rename(filepath.Join(dir, home.Config), filepath.Join(dotfiles, home.Config)))
	must(t, os.Symlink(filepath.Join(dotfiles, home.Config), filepath.Join(dir, home.Config)))
	must(t, Commit(dir, key, changed(t, dir)))
	wantOnDisk(t, dotfiles, home.Config, "new config")
	wantOnDisk(t, dir, home.Tools, "new tools")
	must(t, Check(dir, key, read(t, dir)))

	write(t, dir, home.Constitution, "Be kind.\nNever send mail.\n")
	wantError(t, mismatch(t, dir), home.Constitution)
}

// interrupt does what a Commit does until it crashes, after writing some files.
func interrupt(t *testing.T, dir string, f Files, written int) {
	r := stamped(f)
	var err error
	r.Replacing, err = differing(dir, f)
	must(t, errors.Join(err, r.save(dir, key)))
	for _, p := range f.parts()[:written] {
		write(t, dir, p.name, string(*p.data))
	}
}

func TestAnInterruptedCommitIsFinished(t *testing.T) {
	for written := range 4 {
		for _, next := range []func(string, []byte, Files) error{Check, Sign} {
			dir := sealed(t)
			f := changed(t, dir)
			interrupt(t, dir, f, written)
			if got := read(t, dir); got.Digest() != f.Digest() {
				t.Fatalf("after %d files, Read gives %q", written, got)
			}
			must(t, next(dir, key, f))
			for _, p := range f.parts() {
				wantOnDisk(t, dir, p.name, string(*p.data))
			}
		}
	}
}

func TestAnInterruptedCommitKeepsTheOwnersEdit(t *testing.T) {
	dir := sealed(t)
	interrupt(t, dir, changed(t, dir), 1)
	write(t, dir, home.Constitution, "my edit")
	wantError(t, mismatch(t, dir), home.Constitution)
	must(t, Sign(dir, key, read(t, dir)))
	wantOnDisk(t, dir, home.Constitution, "my edit")
	must(t, Check(dir, key, read(t, dir)))
}

func TestCommitOnAFullDiskLeavesTheOldState(t *testing.T) {
	dir, fill := hometest.SmallDisk(t)
	before := read(t, sealIn(t, dir))
	fill()
	wantError(t, Commit(dir, key, changed(t, dir)), "the disk is full")
	if read(t, dir).Digest() != before.Digest() {
		t.Error("the files changed")
	}
	must(t, Check(dir, key, before))
}

func TestReadRefusesWhatIsNoSettingsFile(t *testing.T) {
	dir := sealed(t)
	path := filepath.Join(dir, home.Config)
	must(t, os.Truncate(path, maxFile+1))
	_, err := Read(dir)
	wantError(t, err, path, "16 MiB")
	must(t, os.Remove(path))
	if _, err := Read(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no config: %v", err)
	}
	must(t, syscall.Mkfifo(path, 0o600))
	_, err = Read(dir)
	wantError(t, err, "not a regular file")
}

func BenchmarkReadAndCheck(b *testing.B) {
	dir := b.TempDir()
	write(b, dir, home.Config, strings.Repeat("key = 'value'\n", 80))
	write(b, dir, home.Constitution, strings.Repeat("Never send mail to a stranger.\n", 200))
	must(b, Sign(dir, key, read(b, dir)))
	for b.Loop() {
		must(b, Check(dir, key, read(b, dir)))
	}
}
