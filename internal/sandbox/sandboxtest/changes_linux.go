package sandboxtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"albert/internal/change"
	"albert/internal/sandbox"
)

func changeCases() []testCase {
	return []testCase{
		{"changes come back, and the host is untouched", changeSets},
		{"a moved folder lands and is undone", movedFolder},
		{"endless nesting is refused", nesting},
	}
}

func changeSets(f *fixture) {
	for _, name := range []string{"file", "dir/a", "dir/sub/b"} {
		f.write(name, "old")
	}
	before := f.snapshot()
	for script, want := range map[string]string{
		"cat file dir/a; touch /tmp/x ~/x":      "",
		"echo new >made":                        "write made -rw-r--r-- new",
		"echo er >>dir/a":                       "mkdir dir -rwxr-xr-x\nwrite dir/a -rw-r--r-- older",
		"chmod 4755 file":                       "write file -rwxr-xr-x old",
		"rm -r file dir":                        "delete dir\ndelete file",
		"rm -r dir; mkdir dir; echo new >dir/c": "mkdir dir -rwxr-xr-x emptied\nwrite dir/c -rw-r--r-- new",
		"rm -r dir; echo new >dir":              "write dir -rw-r--r-- new",
		"mv file moved":                         "delete file\nwrite moved -rw-r--r-- old",
		"ln -s ../../outside link":              "symlink link ../../outside",
		"mkdir d; echo x >d/f; chmod 0 d/f d":   "mkdir d ----------\nwrite d/f ---------- x",
		"mkdir $ALBERT_EXCHANGE/srv; echo x >$ALBERT_EXCHANGE/srv/conf": "write /srv/conf -rw-r--r-- x proposed",
	} {
		f.Equal(script+"\n"+f.changes(script), script+"\n"+want)
	}
	pipe := "special pipe"
	if _, nested := f.create().(sandbox.Nested); nested {
		pipe = "" // it was in the second kernel alone
	}
	f.Equal(f.changes("mkfifo pipe"), pipe)
	f.Equal(f.snapshot(), before)
}

func movedFolder(f *fixture) {
	f.write("old/a", "1")
	f.write("old/sub/b", "2")
	journal, err := change.Open(f.albert+"/changes", 1<<20)
	f.Must(err)
	defer func() { f.Must(journal.Close()) }()

	box := f.create()
	f.Equal(f.in(box, "mv old new"), "")
	set, err := box.CopyOut()
	f.Must(err)
	plan, err := journal.Plan(f.view(), change.Origin{Conversation: "conversation", Turn: "turn"}, set)
	f.Must(err)
	_, err = journal.Apply(plan)
	f.Must(err)
	f.Equal(f.snapshot(), "/new/a=1 /new/sub/b=2")
	_, err = journal.Undo("")
	f.Must(err)
	f.Equal(f.snapshot(), "/old/a=1 /old/sub/b=2")
}

func nesting(f *fixture) {
	box := f.create()
	f.in(box, "mkdir -p "+strings.Repeat("d/", 1000))
	if _, err := box.CopyOut(); err == nil || !strings.Contains(err.Error(), "nested") {
		f.Errorf("CopyOut returned %v", err)
	}
}

// snapshot spells out the workspace's files on the host.
func (f *fixture) snapshot() string {
	var files []string
	f.Must(filepath.WalkDir(f.work, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(name)
		files = append(files, strings.TrimPrefix(name, f.work)+"="+string(content))
		return err
	}))
	return strings.Join(files, " ")
}
