package seatbelt

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"albert/internal/change"
	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/workspace"
)

func TestChanges(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"file", "dir/a", "dir/sub/b", "kept/plain"} {
		f.write(name, "old")
	}
	f.hide("kept/.env")
	before := f.snapshot(f.work)
	for text, want := range map[string]string{
		"cat file dir/a; touch /tmp/x ~/x":      "",
		"echo er >>dir/a":                       "mkdir dir -rwxr-xr-x\nwrite dir/a -rw-r--r-- older",
		"printf new >file; touch -r dir/a file": "write file -rw-r--r-- new",
		"chmod 755 file; chmod 700 dir":         "mkdir dir -rwx------\nwrite file -rwxr-xr-x old",
		"rm -r file dir":                        "delete dir\ndelete file",
		"rm -r kept":                            "delete kept/plain",
		"rm -r dir; echo new >dir":              "write dir -rw-r--r-- new",
		"rm file; mkdir file":                   "mkdir file -rwxr-xr-x emptied",
		"mv file File":                          "delete file\nwrite File -rw-r--r-- old",
		"mkfifo pipe":                           "special pipe",
		"rm -r dir; ln -s ../docs dir":          "symlink dir ../docs",
		"mkdir d; echo x >d/f; chmod 0 d/f d":   "mkdir d ----------\nwrite d/f ---------- x",
		`pwd >here; ln -s "$PWD/file" link`:     "write here -rw-r--r-- " + f.work + "\nsymlink link " + f.work + "/file",
		"mkdir $ALBERT_EXCHANGE/srv; echo x >$ALBERT_EXCHANGE/srv/conf": "write /srv/conf -rw-r--r-- x proposed",
	} {
		b := f.create()
		f.in(b, text)
		f.Equal(text+"\n"+f.copyOut(b), text+"\n"+want)
	}
	f.Equal(fmt.Sprint(f.snapshot(f.work)), fmt.Sprint(before))
}

func TestTheCopyIsFiltered(t *testing.T) {
	f := newFixture(t)
	f.hide("deep/er/.env")
	f.write(".ssh/config", "DECOY")
	f.write(f.albert+"/store", "DECOY")
	f.write("plain", "text")
	f.Must(os.Symlink(f.work+"/deep/er/.env", f.work+"/alias"))
	f.Must(unix.Mkfifo(f.work+"/pipe", 0o600))
	f.spec.Mounts.Masks = append(f.spec.Mounts.Masks, workspace.Mask{Path: f.work + "/.SSH", Dir: true})
	f.spec.Mounts.Workspaces = append(f.spec.Mounts.Workspaces, f.home)

	b := f.create()
	f.Equal(strings.Join(sorted(f.snapshot(b.mirror.root+f.home)), " "), "/docs /work /work/alias /work/deep /work/deep/er /work/plain")
	f.Equal(f.in(b, "cat alias 2>/dev/null || echo absent"), "absent")
	f.Equal(f.copyOut(b), "")
}

// These change the copy from outside, as if the profile had failed.
func TestTheDiffTrustsNoProfile(t *testing.T) {
	f := newFixture(t)
	f.write("repo/.git/HEAD", "old")
	f.write("repo/.git/config", "old")
	f.write("repo/file", "old")
	f.write(f.docs+"/outside", "DECOY")
	f.spec.Mounts.ReadOnly = []string{f.work + "/repo/.git"}
	for _, c := range []struct {
		spoil        func(copied string)
		want, refuse string
	}{
		{spoil: func(copied string) {
			f.write(copied+"/repo/.git/hooks/new", "x")
			f.write(copied+"/repo/.git/HEAD", "x")
			f.Must(os.Remove(copied + "/repo/.git/config"))
		}},
		{spoil: func(copied string) { f.Must(os.RemoveAll(copied + "/repo")) }, want: "delete repo/file"},
		{spoil: func(copied string) {
			f.Must(os.RemoveAll(copied + "/repo"))
			f.write(copied+"/repo", "x")
		}, refuse: "holds hidden or read-only files"},
		{spoil: func(copied string) {
			f.Must(os.RemoveAll(filepath.Dir(copied)))
			f.Must(os.Symlink(f.home, filepath.Dir(copied)))
		}, refuse: "leads through a link"},
	} {
		b := f.create()
		c.spoil(b.mirror.root + f.work)
		if c.refuse == "" {
			f.Equal(f.copyOut(b), c.want)
		} else {
			_, err := b.CopyOut()
			f.fails(err, c.refuse)
		}
	}
}

func TestEndlessNestingIsRefusedAndRemoved(t *testing.T) {
	f := newFixture(t)
	b := f.create()
	f.Must(b.root.MkdirAll(relative(f.work)+strings.Repeat("/d", 700), 0o700))
	_, err := b.CopyOut()
	f.fails(err, "nested more than")
}

func TestWhatCannotBeCopiedIsNamed(t *testing.T) {
	f := newFixture(t)
	f.Must(os.Symlink(f.albert, f.home+"/swapped"))
	for want, dir := range map[string]string{
		f.home + "/missing": f.home + "/missing", f.home + "/swapped": f.home + "/swapped", "is hidden": f.albert, "clean, absolute": f.work + "/../albert",
	} {
		_, err := f.backend.Create(t.Context(), sandbox.Spec{Mounts: workspace.Mounts{Workspaces: []string{dir}}})
		f.fails(err, want)
	}
}

// Whatever is done to the copy, landing its diff makes the workspace equal to
// it, except that hidden files stay.
func TestLandingTheDiffGivesTheCopy(t *testing.T) {
	for seed := range uint64(15) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f, random := newFixture(t), rand.New(rand.NewPCG(seed, 0))
			scramble(random, f.work, 40)
			f.hide("vault/.env")
			f.hide("vault/a/.env")
			f.write("vault/a/b", "plain")
			tree, err := workspace.Open(layer.Map{Workspaces: []string{f.work}})
			f.Must(err)
			defer tree.Close()
			journal, err := change.Open(f.albert+"/changes", 1<<20)
			f.Must(err)
			defer journal.Close()

			b := f.create()
			copied := b.mirror.root + f.work
			scramble(random, copied, 25)
			if seed%2 == 0 {
				f.Must(os.Rename(copied+"/vault", copied+"/moved"))
			}
			want := f.snapshot(copied)
			maps.Copy(want, map[string]string{"/vault": "drwxr-xr-x", "/vault/a": "drwxr-xr-x", "/vault/.env": "-rw-r--r--DECOY", "/vault/a/.env": "-rw-r--r--DECOY"})
			set, err := b.CopyOut()
			f.Must(err)
			for _, c := range set.Changes {
				if c.Op == change.Delete && layer.Within(f.work+"/vault/a/.env", c.Path) {
					t.Errorf("deleting %s would take a hidden file", c.Path)
				}
			}
			plan, err := journal.Plan(tree.View(), change.Origin{Conversation: "c", Turn: "t"}, set)
			f.Must(err)
			_, err = journal.Apply(plan)
			f.Must(err)
			f.Equal(fmt.Sprint(f.snapshot(f.work)), fmt.Sprint(want))
		})
	}
}

// scramble takes random steps among a few names. Many fail, which does no harm.
func scramble(random *rand.Rand, dir string, steps int) {
	pick := func() string {
		path := dir
		for range 1 + random.IntN(3) {
			path += "/" + []string{"a", "b", "c d"}[random.IntN(3)]
		}
		return path
	}
	for range steps {
		switch path := pick(); random.IntN(8) {
		case 0, 1:
			_ = os.MkdirAll(path, 0o755)
		case 2, 3:
			if _, err := os.Readlink(path); err != nil {
				_ = os.WriteFile(path, fmt.Append(nil, random.IntN(100)), 0o644)
			}
		case 4:
			_ = os.RemoveAll(path)
		case 5:
			_ = os.Rename(path, pick())
		case 6:
			_ = os.Chmod(path, 0o750)
		default:
			_ = os.Symlink(fmt.Sprint("nowhere", random.IntN(3)), path)
		}
	}
}

// snapshot gives the mode and content of all below dir.
func (f *fixture) snapshot(dir string) map[string]string {
	found := map[string]string{}
	f.Must(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		found[path[len(dir):]] = info.Mode().String()
		if target, err := os.Readlink(path); err == nil {
			found[path[len(dir):]] = target
		} else if info.Mode().IsRegular() {
			content, err := os.ReadFile(path)
			found[path[len(dir):]] += string(content)
			return err
		}
		return nil
	}))
	return found
}

func TestCacheInputAndPinnedFolders(t *testing.T) {
	f := newFixture(t)
	f.spec.Cache = filepath.Dir(f.write(f.albert+"/cache/kept", "old "))
	f.spec.Pinned = map[string]string{"/sandbox/skills/one": filepath.Dir(f.write(f.albert+"/pinned/text", "pinned "))}
	f.write(f.docs+"/note", "note")
	b := f.create()
	f.Must(b.CopyIn("mail/one", strings.NewReader("input ")))
	f.Equal(f.in(b, `cat /sandbox/{cache/kept,skills/one/text,input/mail/one} ../docs/note
		echo new >/sandbox/cache/kept; echo x >~/lost; echo x >saved; ln -s "$1" /sandbox/input/link`, f.docs), "old pinned input note")
	for _, name := range []string{"../out", f.docs + "/out", "link/out"} {
		f.fails(b.CopyIn(name, strings.NewReader("x")), "into the sandbox")
	}
	f.Equal(f.copyOut(b), "write saved -rw-r--r-- x")
	cached, err := b.CopyOutCache()
	f.Must(err)
	f.Equal(f.spell(cached), "write /kept -rw-r--r-- new")
	if left := b.LeftInHome(); !slices.Equal(left, []string{"~/lost"}) {
		t.Errorf("left in the home folder: %q", left)
	}
	_, err = b.Execute(t.Context(), script("true", nil))
	f.fails(err, "already copied out")
}
