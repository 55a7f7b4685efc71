package change

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"albert/internal/home/hometest"
)

// script reads lines of "OPERATION PATH ARGUMENT". Paths are not cleaned, but
// none can name a place outside the fixture.
func (f *fixture) script(text string) (changes []Change) {
	for line := range strings.Lines(text) {
		words := append(strings.Fields(line), "", "", "")
		if strings.Count(line, "..") > 1 || strings.HasPrefix(words[2], "/") {
			continue
		}
		c := f.write(".", words[2])
		c.Op, c.Path = Op(strings.TrimRight(words[0], "!?")), f.top+"/"+words[1]
		c.Emptied, c.Propose = strings.Contains(words[0], "!"), strings.Contains(words[0], "?")
		switch c.Op {
		case Move:
			c.From = f.top + "/" + words[2]
		case Symlink:
			c.Target = words[2]
		default:
		}
		if !strings.Contains(words[1], "..") || strings.HasPrefix(words[1], "ws/") {
			changes = append(changes, c)
		}
	}
	return changes
}

func FuzzASetStaysInTheWorkspaceAndCanBeUndone(f *testing.F) {
	const lands = "write ws/a/b new\nmove ws/c ws/a\nmkdir! ws/c\ndelete ws/b"
	for _, seed := range []string{
		lands,
		"symlink ws/l ../out\nwrite ws/l/x new",
		"write ws/door/x new", "delete ws/door/x", "move ws/x ws/door/x", "move ws/l ws/door\nwrite ws/l/x new",
		"write ws/../out/x new", "write? ws/b new\nwrite ref/x new", "move ws/x out/x",
		"move ws/p ws/private", "delete ws/lib", "mkdir! ws/private", "move ws/l ws/lib\nwrite ws/l/vendored/x new",
		"write ws/h/hooks/pre-commit new\nmove ws/.git ws/h", "delete ws",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		disk := fixtureIn(t, t.TempDir(), memoryDir(t), "a/b", "b", "private/diary", "lib/vendored/x", "../ref/x", "../out/x")
		disk.check(os.Symlink("../out", disk.at("door")))
		before := disk.snapshot()
		plan, err := disk.Plan(disk.view, disk.origin, Set{Changes: disk.script(text)})
		if err == nil {
			_, err = disk.Apply(plan)
		}
		after := disk.snapshot()
		either := maps.Clone(before)
		maps.Copy(either, after)
		for name := range either {
			// A name outside the workspace is absolute.
			kept := name != disk.at(".") && filepath.IsAbs(name) || name == "private/diary" || strings.HasPrefix(name+"/", "lib/vendored/") ||
				strings.Contains("/"+name+"/", "/.git/") || strings.Contains(after[name], "old private/diary")
			if (kept || err != nil) && before[name] != after[name] {
				t.Fatalf("%s went from %q to %q (%v)", name, before[name], after[name], err)
			}
		}
		if !maps.Equal(before, after) {
			disk.undo(disk.origin.Turn)
			disk.unchangedFrom(before)
		} else if text == lands {
			t.Errorf("a plain set did not land: %v", err)
		}
	})
}

// A pack can come from a backup, so its checksum proves nothing about its author.
func FuzzAnyPackIsListedOrLeftOut(f *testing.F) {
	var encoded bytes.Buffer
	hometest.Must(f, gob.NewEncoder(&encoded).Encode(record{ID: "id", Diff: "--- /a\n\n", Steps: []*step{
		{Path: "/a/b", After: state{Kind: regular}}, {Path: "c", From: "/a"}, {Path: "/a/b", Was: "/d", Paired: true},
	}}))
	f.Add(encoded.Bytes(), true)
	f.Add(encoded.Bytes()[:40], true)
	f.Add([]byte("\xff\xff\xff\xff\x00\x00\x00\x00"), false)
	f.Fuzz(func(t *testing.T, pack []byte, signed bool) {
		if signed {
			pack = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(slices.Clone(pack), uint32(len(pack))), crc32.ChecksumIEEE(pack))
		}
		dir, name := memoryDir(t), label{time: time.Now().UnixNano(), kind: waiting}.name()
		hometest.Must(t, os.WriteFile(filepath.Join(dir, name), pack, 0o600))
		listed, err := hometest.Value(Open(dir, 1<<30)).Proposals()
		hometest.Must(t, err)
		lost, err := Relocate(dir, func(path string) string { return "/moved" + path })
		hometest.Must(t, err)
		if kept, err := hometest.Value(Open(dir, 1<<30)).Proposals(); err != nil || len(kept) != len(listed) || len(kept)+len(lost) != 1 {
			t.Errorf("%d listed, then %d kept and %d lost: %v", len(listed), len(kept), len(lost), err)
		}
	})
}
