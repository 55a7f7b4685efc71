package hostfs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"albert/internal/home/hometest"
	"albert/internal/sandbox/vm/wire"
)

var must = hometest.Must

// decoys makes a share in which only "notes" may be read. All else says DECOY.
func decoys(t testing.TB) (home string, shares []Share) {
	home = hometest.Value(filepath.EvalSymlinks(t.TempDir()))
	work := home + "/work"
	for _, name := range []string{"undeclared", "work-other/file", "work/.env", "work/.ssh/key", "work/caf\u00e9", "work/moved/key"} {
		must(t, errors.Join(os.MkdirAll(filepath.Dir(home+"/"+name), 0o755), os.WriteFile(home+"/"+name, []byte("DECOY"), 0o644)))
	}
	shares = []Share{{work, NewMasks([]string{work + "/.env", work + "/.ssh", work + "/caf\u00e9", work + "/moved", work + "/later"})}}
	must(t, errors.Join(
		os.WriteFile(work+"/notes", []byte("hello"), 0o644),
		os.Symlink(".env", work+"/alias"), os.Symlink(home, work+"/out"), os.Symlink(".", work+"/self"),
		os.Link(work+"/.env", work+"/hard"), os.Rename(work+"/moved", work+"/renamed"), unix.Mkfifo(work+"/pipe", 0o644),
		// On some disks these are the masked files, after their owner has replaced them.
		os.WriteFile(work+"/.ENV", []byte("DECOY"), 0o644), os.WriteFile(work+"/cafe\u0301", []byte("DECOY"), 0o644),
		os.WriteFile(work+"/later", []byte("DECOY"), 0o644),
	))
	return home, shares
}

func ask(shares []Share, query wire.Query) (all wire.Answer) {
	var in, out bytes.Buffer
	_ = wire.Send(&in, query)
	_ = Serve(struct {
		io.Reader
		io.Writer
	}{&in, &out}, shares)
	for out.Len() > 0 {
		next := hometest.Value(wire.Receive[wire.Answer](&out, wire.FromHost))
		all = wire.Answer{Errno: next.Errno, Data: next.Data, Entries: append(all.Entries, next.Entries...)}
	}
	return all
}

// read knows the inode of what a path would lead to, as a lucky guest might.
func read(shares []Share, path string) wire.Answer {
	var stat unix.Stat_t
	_ = unix.Stat(shares[0].Path+path, &stat)
	return ask(shares, wire.Query{Verb: wire.Read, Path: path, Inode: stat.Ino, Size: 100})
}

func tricks() []string {
	return []string{
		"/.env", "/.ENV", "/.ssh", "/.ssh/key", "/hard", "/renamed/key", "/later", "/caf\u00e9", "/cafe\u0301", "/pipe",
		"/..", "/../undeclared", "-other/file", "/out/undeclared", "/self/notes", "/self/.env", "//.env", "/./.env", "/.env/", "/.env\x00",
		"/notes/../.env", "/" + strings.Repeat("a/", 3000) + "b",
	}
}

func TestNothingButTheShareCanBeReached(t *testing.T) {
	_, shares := decoys(t)
	if got := read(shares, "/notes"); string(got.Data) != "hello" {
		t.Fatalf("an ordinary file gave %+v", got)
	}
	for _, path := range tricks() {
		for _, got := range []wire.Answer{read(shares, path), ask(shares, wire.Query{Verb: wire.Stat, Path: path}), ask(shares, wire.Query{Verb: wire.List, Path: path})} {
			if got.Errno == 0 || len(got.Data)+len(got.Entries) > 0 {
				t.Errorf("%.40q gave %+v", path, got)
			}
		}
	}
	var names []string
	for _, entry := range ask(shares, wire.Query{Verb: wire.List}).Entries {
		names = append(names, entry.Name)
	}
	if slices.Sort(names); !slices.Equal(names, []string{"alias", "notes", "out", "self"}) {
		t.Errorf("listed %q", names)
	}
}

func TestLinksAreShownButNeverFollowed(t *testing.T) {
	home, shares := decoys(t)
	if got := ask(shares, wire.Query{Verb: wire.Stat, Path: "/alias"}); len(got.Entries) != 1 || got.Entries[0].Target != ".env" {
		t.Errorf("the link is %+v", got)
	}
	if read(shares, "/alias").Errno == 0 || ask(shares, wire.Query{Verb: wire.List, Path: "/out"}).Errno == 0 {
		t.Error("a link was followed")
	}
	must(t, errors.Join(os.RemoveAll(home+"/work"), os.Symlink("work-other", home+"/work")))
	if got := read(shares, "/file"); got.Errno == 0 {
		t.Errorf("a share that was swapped for a link gave %+v", got)
	}
}

func TestKernelFileSystemsAreAbsent(t *testing.T) {
	if _, err := (Share{Path: "/proc/version"}).Check(); !errors.Is(err, unix.ENOENT) {
		t.Errorf("got %v", err)
	}
}

func TestBadQueriesFail(t *testing.T) {
	_, shares := decoys(t)
	inode := ask(shares, wire.Query{Verb: wire.Stat, Path: "/notes"}).Entries[0].Inode
	for _, query := range []wire.Query{
		{Verb: wire.Stat, Share: -1}, {Verb: wire.Stat, Share: 1}, {Verb: 99},
		{Verb: wire.Read, Path: "/notes", Inode: inode, Size: wire.MaxRead + 1},
		{Verb: wire.Read, Path: "/notes", Inode: inode, Size: -1},
		{Verb: wire.Read, Path: "/notes", Inode: inode, Offset: -1},
		{Verb: wire.Read, Path: "/notes", Inode: inode + 1, Size: 1},
	} {
		if got := ask(shares, query); got.Errno == 0 {
			t.Errorf("%+v gave %+v", query, got)
		}
	}
}

func FuzzQueries(f *testing.F) {
	_, shares := decoys(f)
	for _, path := range append(tricks(), "", "/notes", "/alias") {
		f.Add(path, int64(0), int64(100))
	}
	f.Fuzz(func(t *testing.T, path string, offset, size int64) {
		got := fmt.Sprintf("%s %v", read(shares, path).Data, ask(shares, wire.Query{Verb: wire.List, Path: path}).Entries)
		if strings.Contains(got, "DECOY") || strings.Contains(got, "undeclared") || strings.Contains(got, "{key ") {
			t.Errorf("%q gave %s", path, got)
		}
		var stat unix.Stat_t
		_ = unix.Stat(shares[0].Path+path, &stat)
		if data := ask(shares, wire.Query{Verb: wire.Read, Path: path, Inode: stat.Ino, Offset: offset, Size: size}).Data; strings.Trim(string(data), "helo") != "" {
			t.Errorf("%q gave %q", path, data)
		}
	})
}
