package workspace_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"albert/internal/workspace"
	"albert/internal/workspace/workspacetest"
)

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func names(d *workspacetest.Disk, paths []string) string {
	var short []string
	for _, path := range paths {
		short = append(short, d.Name(path))
	}
	return strings.Join(short, " ")
}

func masks(d *workspacetest.Disk, view *workspace.View) string {
	mounts, err := view.Mounts()
	d.Must(err)
	var paths []string
	for _, mask := range mounts.Masks {
		if mask.Dir {
			mask.Path += "/"
		}
		paths = append(paths, mask.Path)
	}
	return names(d, paths)
}

func TestMounts(t *testing.T) {
	d := workspacetest.New(t)
	for _, name := range strings.Fields(`work/.env work/.env.example work/.git/HEAD work/sub/.GIT work/sub/id_rsa work/sub/id_rsa.pub
		work/.ssh/config work/taxes/2026 work/home/config.toml work/docs/drafts/a work/docs/.git/HEAD work/payroll.csv
		reference/tls/server.key reference/tls/ca.pem outside/.env
		toolchain/credentials.toml toolchain/etc/npmrc toolchain/lib/test/key.pem toolchain/lib/licence toolchain/lib/token`) {
		d.Write(name, "decoy")
	}
	d.Must(syscall.Mkfifo(d.Path("work/pipe"), 0o600))
	t.Chdir(d.Path("reference"))
	listener, err := net.Listen("unix", "socket")
	d.Must(err)
	defer listener.Close()
	d.Layers.Workspaces = append(d.Layers.Workspaces, d.Path("work/sub"), d.Path("work/docs/drafts"))
	d.Layers.References = append(d.Layers.References, d.Path("work/docs"), d.Path("gone"))
	d.Layers.Hidden = append(d.Layers.Hidden, d.Path("work/home"), d.Path("toolchain/lib/token"))
	d.Layers.Patterns = []string{"PAYROLL.*", d.Path("toolchain/lib/lic*")}
	view := d.Open().View()
	mounts, err := view.Mounts()
	d.Must(err)
	equal(t, "dir", d.Name(mounts.Dir), "work")
	equal(t, "workspaces", names(d, mounts.Workspaces), "work work/docs/drafts")
	equal(t, "references", names(d, mounts.References), "reference")
	equal(t, "system", names(d, mounts.System), "toolchain")
	equal(t, "read-only", names(d, mounts.ReadOnly), "work/.git work/docs work/sub/.GIT")
	equal(t, "masks", masks(d, view), "reference/socket reference/tls/server.key toolchain/credentials.toml toolchain/etc/npmrc "+
		"toolchain/lib/licence toolchain/lib/token work/.env work/.ssh/ work/home/ work/payroll.csv work/pipe work/sub/id_rsa work/taxes/")
}

func TestMountsFollowTheDisk(t *testing.T) {
	d := workspacetest.New(t)
	tree := d.Open()
	rename := func(from, to string) { d.Must(os.Rename(d.Path(from), d.Path(to))) }
	for _, step := range []struct {
		name   string
		change func()
		want   string
	}{
		{"empty", func() {}, ""},
		{"new folders", func() { d.Write("work/a/b/.env", "") }, "work/a/b/.env"},
		{"folder renamed", func() { rename("work/a", "work/c") }, "work/c/b/.env"},
		{"in the renamed folder", func() { d.Write("work/c/b/x.key", "") }, "work/c/b/.env work/c/b/x.key"},
		{"file renamed", func() { rename("work/c/b/x.key", "work/x") }, "work/c/b/.env"},
		{"folder moved out", func() { rename("work/c", "outside/c") }, ""},
		{"folder moved in", func() { rename("outside/c", "work/d") }, "work/d/b/.env"},
		{"hard link", func() { d.Must(os.Link(d.Path("work/d/b/.env"), d.Path("work/copy"))) }, "work/copy work/d/b/.env"},
		{"removed", func() { d.Must(os.RemoveAll(d.Path("work/d"))) }, ""},
		{"workspace replaced", func() { rename("work", "old"); d.Write("work/id_rsa", "") }, "work/id_rsa"},
		{"workspace made again", func() { d.Must(os.RemoveAll(d.Path("work"))); d.Write("work/.env", "") }, "work/.env"},
		{"in the new workspace", func() { d.Write("work/.netrc", "") }, "work/.env work/.netrc"},
		{"closed", func() { d.Must(tree.Close()) }, "work/.env work/.netrc"},
		{"unwatched", func() { rename("work/.netrc", "work/.pgpass") }, "work/.env work/.pgpass"},
	} {
		step.change()
		equal(t, step.name, masks(d, tree.View()), step.want)
	}
	d.Must(os.RemoveAll(d.Path("work")))
	if _, err := tree.View().Mounts(); err == nil || !strings.Contains(err.Error(), "put it back") {
		t.Errorf("with no workspace: %v", err)
	}
}

func TestFolderTooDeepToNameIsMasked(t *testing.T) {
	d := workspacetest.New(t)
	root, err := os.OpenRoot(d.Path("work"))
	d.Must(err)
	defer root.Close()
	deep := strings.Repeat(strings.Repeat("d", 200)+"/", 25)
	d.Must(root.MkdirAll(deep, 0o755))
	d.Must(root.WriteFile(deep+".env", nil, 0o600))
	view := d.Open().View()
	for range 2 {
		mask := masks(d, view)
		if _, err := os.Lstat(d.Path(mask)); mask == "" || !strings.HasPrefix("work/"+deep, mask) || err != nil {
			t.Fatalf("masked %.40q, %v", mask, err)
		}
	}
}

func TestSecretLinkIsReported(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("work/settings", "decoy")
	d.Link("work/.env", "settings")
	if warnings := d.Open().Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "work/settings") {
		t.Errorf("warnings: %q", warnings)
	}
}

func BenchmarkMounts(b *testing.B) {
	for _, files := range []int{10, 50_000} {
		d := workspacetest.New(b)
		d.Fill("work", files)
		d.Git("work", "init", "-q")
		d.Git("work", "add", "--intent-to-add", ".")
		d.Write("work/.env", "decoy")
		b.Run(fmt.Sprint("first/", files), func(b *testing.B) {
			for b.Loop() {
				tree := d.Open()
				masks(d, tree.View())
				d.Must(tree.Close())
			}
		})
		view := d.Open().View()
		masks(d, view)
		b.Run(fmt.Sprint("unchanged/", files), func(b *testing.B) {
			for b.Loop() {
				masks(d, view)
			}
		})
		b.Run(fmt.Sprint("changed/", files), func(b *testing.B) {
			for b.Loop() {
				d.Link("work/new", "x")
				d.Must(os.Remove(d.Path("work/new")))
				masks(d, view)
			}
		})
	}
}
