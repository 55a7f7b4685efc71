package sandbox

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"albert/internal/sandbox/mountinfo"
	"albert/internal/workspace"
)

const goodTable = `1 0 0:1 / / ro,nosuid,nodev - tmpfs tmpfs rw
2 1 0:2 / /proc ro,nosuid,nodev,noexec - proc proc rw
3 1 0:3 /home /home/me rw,nosuid,nodev - tmpfs tmpfs rw
4 1 0:4 / /programs ro,nosuid,nodev master:1 - overlay overlay ro
5 3 0:5 / /home/me/my\040work rw,nosuid,nodev - overlay overlay rw
6 5 0:5 /.git /home/me/my\040work/.git ro,nosuid,nodev,noexec - overlay overlay rw
`

func TestCompareMounts(t *testing.T) {
	mounts := workspace.Mounts{System: []string{"/programs"}, Workspaces: []string{"/home/me/my work"}, ReadOnly: []string{"/home/me/my work/.git"}}
	for _, c := range []struct{ name, old, new, want string }{
		{"as declared", "", "", "<nil>"},
		{"writable root", "/ / ro,", "/ / rw,", `"/" is mounted as`},
		{"writable /proc", "/proc ro,", "/proc rw,", `"/proc" is mounted as`},
		{"setuid programs", "/programs ro,nosuid", "/programs ro", `"/programs" is mounted as`},
		{"runnable .git", "nodev,noexec - overlay", "nodev - overlay", `.git" is mounted as`},
		{"workspace written directly", "rw,nosuid,nodev - overlay", "rw,nosuid,nodev - ext4", `should be "overlay`},
		{"the real home folder", "rw,nosuid,nodev - tmpfs", "rw,nosuid,nodev - ext4", `"/home/me" is mounted as`},
		{"a stranger", "/ /proc", "/ /run", `"/run" is mounted, but not declared`},
		{"a stranger in the workspace", "work/.git ro", "work/sub ro", `sub" is mounted, but not declared`},
		{"covered by a later mount", "noexec - overlay overlay rw\n", "noexec - overlay overlay rw\n7 4 0:6 / /programs rw - ext4 disk rw\n", `"/programs" is mounted as`},
	} {
		table, err := mountinfo.Parse(strings.Replace(goodTable, c.old, c.new, 1))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(errors.Join(compareMounts(table, mounts, "/home/me")...)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if _, err := mountinfo.Parse("1 0 0:1 / / ro -\n"); err == nil {
		t.Error("a cut line was read")
	}
}
