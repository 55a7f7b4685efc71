package backup

import (
	"archive/tar"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"filippo.io/age"

	"albert/internal/audit"
	"albert/internal/config"
	"albert/internal/forensics"
	"albert/internal/home"
	. "albert/internal/home/hometest"
	"albert/internal/pin"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/setup/setuptest"
	"albert/internal/store"
)

const decoy = "decoy-token-8c1f2e"

func TestMain(m *testing.M) {
	work = 1
	os.Exit(m.Run())
}

func phrase() (secret.Value, error) { return secret.New("a decoy passphrase"), nil }

func newHome(t *testing.T, change func(*config.Config)) *setup.Sealed {
	t.Helper()
	sealed := setuptest.New(t, "http://model.test/v1", change)
	Must(t, sealed.Secrets.Set("TOKEN", secret.New(decoy), []string{"api.example.com"}))
	return sealed
}

func backUp(t *testing.T, sealed *setup.Sealed) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "albert.age")
	Value(Write(t.Context(), sealed, file, Value(phrase())))
	return file
}

// options names a home whose parent does not exist either.
func options(t *testing.T, file string) Options {
	dir := filepath.Join(t.TempDir(), "config", "albert")
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(dir, home.Quarantine), 0o700) })
	return Options{File: file, Home: dir, Store: "file", Passphrase: phrase}
}

func restore(t *testing.T, o Options) (*setup.Sealed, Review) {
	t.Helper()
	r, err := Open(t.Context(), o)
	Must(t, err)
	defer r.Close()
	Must(t, r.Commit(phrase, func(dir string) (string, error) { return forensics.NewKey(dir, false) }))
	return Value(setup.Open(o.Home, phrase)), r.Review
}

func refused(t *testing.T, o Options, phrases ...string) {
	t.Helper()
	_, err := Open(t.Context(), o)
	WantError(t, err, phrases...)
	if _, err := os.Lstat(filepath.Dir(o.Home)); err == nil {
		t.Errorf("%s was left behind", filepath.Dir(o.Home))
	}
}

func openStore(t *testing.T, sealed *setup.Sealed) *store.DB {
	db := Value(store.Open(filepath.Join(sealed.Dir, home.Store), sealed.Secrets.Key("store")))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func count(t *testing.T, db *sql.DB, query string) (n int64) {
	t.Helper()
	Must(t, db.QueryRow(query).Scan(&n))
	return n
}

func put(t *testing.T, path string, size int64) {
	t.Helper()
	Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o700), os.Truncate(path, size)))
}

func TestAHomeMovesThroughEachKindOfStore(t *testing.T) {
	credentials := t.TempDir()
	t.Setenv("CREDENTIALS_DIRECTORY", credentials)
	Must(t, os.WriteFile(filepath.Join(credentials, secret.Credential), []byte(strings.Repeat("c", 44)), 0o600))
	sealed := newHome(t, nil)
	code := t.TempDir()
	put(t, filepath.Join(code, "bin", "r\xe9sum\xe9"+strings.Repeat("x", 200)), 3)
	Must(t, os.Symlink("/usr/bin/python3", filepath.Join(code, "python")))
	pinned := Value(pin.Store{Dir: filepath.Join(sealed.Dir, home.Pinned, "mcp")}.Add(t.Context(), pin.Source{
		Path: strings.TrimSuffix(code, "/"), MaxFiles: 9, MaxBytes: 9, Hidden: func(string) bool { return false }, Link: func(name string) string { return Value(os.Readlink(name)) },
	}))
	unwanted := []string{"cache/x", home.AdminToken, "quarantine/x.age"}
	for _, name := range unwanted {
		put(t, filepath.Join(sealed.Dir, name), 1)
	}
	for _, kind := range []string{"systemd", "passphrase", "file"} {
		o := options(t, backUp(t, sealed))
		o.Store = kind
		old := sealed.Config.QuarantineKey
		sealed, _ = restore(t, o)
		value, hosts, err := sealed.Secrets.GetBound("TOKEN")
		if err != nil || value.Reveal() != decoy || hosts[0] != "api.example.com" || sealed.Config.SecretStore != kind || sealed.Config.QuarantineKey == old {
			t.Fatalf("%s: the secret has hosts %q (%v), and the config is %+v", kind, hosts, err, sealed.Config)
		}
		Value(pin.Store{Dir: filepath.Join(o.Home, home.Pinned, "mcp")}.Open(pinned.Hash))
		for _, name := range append(unwanted, stageName) {
			if _, err := os.Lstat(filepath.Join(o.Home, name)); err == nil {
				t.Errorf("%s was restored", name)
			}
		}
	}
}

func TestABackupIsConsistentWhileAlbertWrites(t *testing.T) {
	sealed := newHome(t, nil)
	db, log := openStore(t, sealed), Value(audit.Open(filepath.Join(sealed.Dir, home.Audit), sealed.Secrets.Key("audit")))
	defer log.Close()
	step := func() {
		seq := Value(log.Append(audit.Entry{Kind: "call"}, strings.Repeat("x", 500)))
		Value(db.Exec(`INSERT INTO news (id, conversation, news) VALUES (2 * ?1, '', ''), (2 * ?1 + 1, '', hex(zeroblob(500)))`, seq))
	}
	step()
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; ctx.Err() == nil && i < 20_000; i++ {
			step()
		}
	})
	files := []string{backUp(t, sealed), backUp(t, sealed), backUp(t, sealed)}
	stop()
	writer.Wait()
	for _, file := range files {
		restored, review := restore(t, options(t, file))
		copied := openStore(t, restored).DB
		rows, whole := count(t, copied, `SELECT count(*) FROM news`), count(t, copied, `SELECT integrity_check = 'ok' FROM pragma_integrity_check`)
		entries := Value(audit.Verify(filepath.Join(restored.Dir, home.Audit), restored.Secrets.Key("audit")))
		if rows == 0 || rows%2 != 0 || whole != 1 || review.AuditEntries < rows/2 || entries <= review.AuditEntries {
			t.Errorf("%d rows, integrity %d, %d entries and then %d", rows, whole, review.AuditEntries, entries)
		}
	}
}

func TestUnfinishedWorkIsCancelled(t *testing.T) {
	sealed := newHome(t, nil)
	Value(openStore(t, sealed).Exec(`
		INSERT INTO channel_outbox (channel, id, part, queued, message) VALUES ('telegram', 'a', 0, 0, '{}');
		INSERT INTO channel_inbox (channel, id, received, urgent, turn, message) VALUES ('telegram', 'a', 0, 0, '', '{}');
		INSERT INTO mail_arrivals (turn, mail, sender, subject, received, state) VALUES ('', '', '', '', 0, 'waiting');
		INSERT INTO job_runs (id, job, open, run) VALUES ('a', 'a', 1, '{"state":"running"}');
		INSERT INTO grants (id, granted, expires) VALUES ('a', '{}', 0);
		INSERT INTO reminders (id, due, channel, text) VALUES ('past', 1, '', ''), ('future', 1 << 50, '', '')`))
	restored, review := restore(t, options(t, backUp(t, sealed)))
	db := openStore(t, restored).DB
	for from, want := range map[string]int64{
		`channel_outbox WHERE message IS NULL`: 1, `channel_inbox WHERE message IS NULL`: 1, `mail_arrivals WHERE state = 'waiting'`: 0,
		`job_runs WHERE NOT open AND run ->> 'state' = 'failed'`: 1, `grants`: 0, `reminders`: 1, `reminders WHERE id = 'future'`: 1,
	} {
		if got := count(t, db, `SELECT count(*) FROM `+from); got != want {
			t.Errorf("%s: %d rows, not %d", from, got, want)
		}
	}
	WantError(t, fmt.Errorf("%q", review.Notes), "1 unsent message will not be sent", "1 overdue reminder")
}

func TestNoMessageFromBeforeARestoreCanBeReplayed(t *testing.T) {
	sealed := newHome(t, nil)
	Value(openStore(t, sealed).Exec(`INSERT INTO channel_pairings (channel, sender, paired, code, tries_left) VALUES ('whatsapp', 'owner', 1, 'CODE', 5)`))
	file := backUp(t, sealed)
	answeredElsewhere := time.Now().Add(-time.Second).UnixMilli()
	restored, _ := restore(t, options(t, file))
	db := openStore(t, restored).DB
	if since := count(t, db, `SELECT paired FROM channel_pairings WHERE sender = 'owner'`); since <= answeredElsewhere {
		t.Errorf("messages are admitted from %d on, and the old machine may have answered one of %d", since, answeredElsewhere)
	}
	if tries := count(t, db, `SELECT tries_left FROM channel_pairings`); tries != 0 {
		t.Errorf("the old machine's pairing code has %d tries", tries)
	}
}

func TestFoldersThatAreNotOnTheNewMachine(t *testing.T) {
	disk := t.TempDir()
	workspace, reference := filepath.Join(disk, "notes"), filepath.Join(disk, "books")
	Must(t, errors.Join(os.Mkdir(workspace, 0o700), os.Mkdir(reference, 0o700)))
	file := backUp(t, newHome(t, func(c *config.Config) {
		c.Workspaces, c.References, c.HiddenPatterns = []string{workspace}, []string{reference}, []string{workspace + "/tax/*"}
	}))
	Must(t, os.RemoveAll(disk))
	o := options(t, file)
	refused(t, o, "--folder "+workspace+"=NEW")
	moved := filepath.Join(t.TempDir(), "o'neil")
	o.Folders = map[string]string{workspace + "x": moved}
	refused(t, o, "no folder at or below", workspace)
	o.Folders = map[string]string{workspace: moved}
	restored, review := restore(t, o)
	if c := restored.Config; Value(restored.Layers()).Workspaces[0] != moved || len(c.References) != 0 || c.HiddenPatterns[0] != moved+"/tax/*" {
		t.Errorf("the config is %+v", c)
	}
	WantError(t, fmt.Errorf("%q", review.Notes), "made empty", reference+" is not on this machine")
}

func TestARestoreSaysThatTheGuestImageIsGone(t *testing.T) {
	file := backUp(t, newHome(t, func(c *config.Config) {
		c.Sandbox, c.Isolation.Emulate, c.Isolation.ImageHash = "qemu", true, strings.Repeat("a", 64)
	}))
	_, review := restore(t, options(t, file))
	WantError(t, fmt.Errorf("%q", review.Notes), "albert sandbox build-image")
}

func TestPathsInRulesMove(t *testing.T) {
	m := newMoves(map[string]string{"~/work": "/data"}, "/home/al", "/home/bo")
	got := m.text([]byte(`'/home/al/x' "/home/al" "/home/alice/x" "~/work/x" '/home/al/work/x' "~/works" /home/al/prose`))
	if want := `'/home/bo/x' "/home/bo" "/home/alice/x" "/data/x" '/data/x' "~/works" /home/al/prose`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAWrongPassphraseOrADamagedFileLeavesNothing(t *testing.T) {
	sealed := newHome(t, nil)
	openStore(t, sealed)
	o := options(t, backUp(t, sealed))
	o.Passphrase = func() (secret.Value, error) { return secret.New("another"), nil }
	refused(t, o, "wrong passphrase")
	whole := Value(os.ReadFile(o.File))
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2]++
	o.Passphrase = phrase
	for _, data := range [][]byte{whole[:40], whole[:300], whole[:len(whole)/2], whole[:len(whole)-1], flipped, append(bytes.Clone(whole), 0)} {
		Must(t, os.WriteFile(o.File, data, 0o600))
		refused(t, o, "cut short or damaged")
	}
	Must(t, os.WriteFile(o.File, []byte("a letter"), 0o600))
	refused(t, o, "`albert backup` wrote")
}

func TestAFileIsReadPastTheEndOfItsArchive(t *testing.T) {
	file := backUp(t, newHome(t, nil))
	archive := Value(io.ReadAll(Value(decrypt(bytes.NewReader(Value(os.ReadFile(file))), Value(phrase())))))
	recipient := Value(age.NewScryptRecipient(Value(phrase()).Reveal()))
	recipient.SetWorkFactor(work)
	var padded bytes.Buffer
	Value(Value(age.Encrypt(&padded, recipient)).Write(append(archive, make([]byte, 256<<10)...))) // never closed, so cut short
	Must(t, os.WriteFile(file, padded.Bytes(), 0o600))
	refused(t, options(t, file), "cut short")
}

func TestAForgedArchiveIsRefused(t *testing.T) {
	sealed, outside := newHome(t, nil), t.TempDir()
	link := func(name, target string) tar.Header {
		return tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
	}
	const never = "never writes"
	for _, c := range []struct {
		want    string
		entries []tar.Header
	}{
		{never, []tar.Header{{Name: "../escaped"}}},
		{never, []tar.Header{{Name: outside + "/escaped"}}},
		{never, []tar.Header{{Name: "pinned/../seal"}}},
		{never, []tar.Header{{Name: home.AdminToken}}},
		{never, []tar.Header{{Name: "changes/pending"}}},
		{never, []tar.Header{link(home.Store, outside)}},
		{never, []tar.Header{link("pinned/mcp/other", outside)}},
		{never, []tar.Header{link("pinned/mcp/hash/x", "../../../changes"), {Name: "pinned/mcp/hash/x/pending"}}},
		{never, []tar.Header{{Name: "pinned/mcp/hash/x", Typeflag: tar.TypeLink, Linkname: home.Config}}},
		{never, []tar.Header{{Name: "pinned/mcp/hash/x", Typeflag: tar.TypeFifo}}},
		{"exists", []tar.Header{{Name: home.Config}}},
		{"larger than the rest", []tar.Header{{Name: home.Store, Size: 1 << 40}}},
	} {
		file := filepath.Join(t.TempDir(), "forged.age")
		Value(replace(file, func(out io.Writer) error {
			return encrypt(out, Value(phrase()), func(archive *tar.Writer) error {
				Must(t, (&packer{ctx: t.Context(), archive: archive}).addSetUp(sealed))
				for _, folder := range []string{"changes", "pinned", "pinned/mcp", "pinned/mcp/hash"} {
					Must(t, archive.WriteHeader(&tar.Header{Name: folder, Typeflag: tar.TypeDir}))
				}
				for _, entry := range c.entries {
					Must(t, archive.WriteHeader(&entry))
				}
				*archive = *tar.NewWriter(io.Discard) // so that it closes without the claimed content
				return nil
			})
		}))
		refused(t, options(t, file), c.want)
	}
}

func TestAFailedBackupKeepsTheEarlierOne(t *testing.T) {
	sealed := newHome(t, nil)
	disk, fill := SmallDisk(t)
	file := filepath.Join(disk, "albert.age")
	size := Value(Write(t.Context(), sealed, file, Value(phrase())))
	_, err := Write(t.Context(), sealed, file, secret.New("short"))
	WantError(t, err, "12 characters")
	free := fill()
	_, err = Write(t.Context(), sealed, file, Value(phrase()))
	WantError(t, err, "the disk is full")
	free()
	if left := Value(os.ReadDir(disk)); len(left) != 1 || Value(os.Stat(file)).Size() != size {
		t.Errorf("the folder holds %v", left)
	}
	_, err = CheckTarget(sealed, filepath.Join(sealed.Dir, "albert.age"))
	WantError(t, err, "lost with it")
}

func TestMemoryDoesNotGrowWithSize(t *testing.T) {
	const size = 64 << 20
	sealed := newHome(t, nil)
	put(t, filepath.Join(sealed.Dir, home.Pinned, "mcp", "hash", "large"), size)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	restore(t, options(t, backUp(t, sealed)))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > size/2 {
		t.Errorf("a backup and a restore of %d MiB allocated %d MiB", size>>20, used>>20)
	}
}
