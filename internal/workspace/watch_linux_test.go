package workspace_test

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
	"albert/internal/workspace"
	"albert/internal/workspace/workspacetest"
)

func TestMountsAfterTheEventQueueOverflows(t *testing.T) {
	d := workspacetest.New(t)
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	d.Must(err)
	queue, err := strconv.Atoi(strings.TrimSpace(string(text)))
	d.Must(err)
	if queue > 1<<17 {
		t.Skipf("a queue of %d events takes too long to fill", queue)
	}
	d.Write("work/a", "")
	view := d.Open().View()
	equal(t, "before", masks(d, view), "")
	for range queue/4 + 1 {
		d.Must(os.Rename(d.Path("work/a"), d.Path("work/b")))
		d.Must(os.Rename(d.Path("work/b"), d.Path("work/a")))
	}
	d.Write("work/.env", "decoy")
	equal(t, "after", masks(d, view), "work/.env")
}

// inNamespace runs the calling test again in a user namespace of its own, as
// the given user, and reports whether this is that second run.
func inNamespace(t *testing.T, uid int) bool {
	const marker = "WORKSPACE_TEST_NAMESPACE"
	if os.Getenv(marker) != "" {
		return true
	}
	command := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), marker+"=1")
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Getgid(), Size: 1}},
	}
	output, err := command.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fatalf("%s", output)
	}
	if err != nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("this needs a user namespace: %v\n%s", err, output)
	}
	return false
}

func TestMountsWithNoWatchesLeft(t *testing.T) {
	if !inNamespace(t, 0) {
		return
	}
	// This limit belongs to the test's own namespace.
	if err := os.WriteFile("/proc/sys/user/max_inotify_watches", []byte("4"), 0); err != nil {
		t.Skipf("cannot lower the limit on watches: %v", err)
	}
	d := workspacetest.New(t)
	tree := d.Open()
	view := tree.View()
	equal(t, "before", masks(d, view), "")
	d.Write("work/a/b/c/d/e/file", "")
	equal(t, "out of watches", masks(d, view), "")
	d.Write("work/a/b/c/d/e/.env", "decoy")
	equal(t, "after", masks(d, view), "work/a/b/c/d/e/.env")
	scans := tree.Scans()
	if warnings := tree.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "max_user_watches") || tree.Scans() != scans {
		t.Errorf("%d more scans gave the warnings %q", tree.Scans()-scans, warnings)
	}
}

func TestAMovedFolderIsFollowedWithoutReadingTheRest(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("work/a/b/.env", "decoy")
	d.Write("work/c/d/x.key", "decoy")
	tree := d.Open()
	view := tree.View()
	equal(t, "before", masks(d, view), "work/a/b/.env work/c/d/x.key")
	move := func(from, to string) { d.Must(os.Rename(d.Path(from), d.Path(to))) }

	move("work/a", "work/e")
	d.Write("work/e/b/y.key", "decoy")
	equal(t, "renamed", masks(d, view), "work/c/d/x.key work/e/b/.env work/e/b/y.key")
	d.Must(os.Remove(d.Path("work/e/b/y.key")))
	d.Must(unix.Renameat2(unix.AT_FDCWD, d.Path("work/c"), unix.AT_FDCWD, d.Path("work/e"), unix.RENAME_EXCHANGE))
	equal(t, "swapped", masks(d, view), "work/c/b/.env work/e/d/x.key")
	move("work/e", "away")
	equal(t, "moved out", masks(d, view), "work/c/b/.env")
	d.Write("away/d/z.key", "decoy")
	move("away", "work/c/b/back")
	equal(t, "moved in", masks(d, view), "work/c/b/.env work/c/b/back/d/x.key work/c/b/back/d/z.key")
	d.Write("work/c/b/back/d/.env", "decoy")
	equal(t, "still watched", masks(d, view), "work/c/b/.env work/c/b/back/d/.env work/c/b/back/d/x.key work/c/b/back/d/z.key")
	equal(t, "the scans", strconv.Itoa(tree.Scans()), "1")
}

func TestAWorkspaceStaysWatchedAfterItsParentWentAndCameBack(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("opt/app/work/file", "")
	tree, err := workspace.Open(layer.Map{Workspaces: []string{d.Path("opt/app/work")}, System: []string{d.Path("opt")}})
	d.Must(err)
	defer tree.Close()
	equal(t, "before", masks(d, tree.View()), "")
	d.Must(os.Rename(d.Path("opt/app"), d.Path("opt/away")))
	d.Must(os.Rename(d.Path("opt/away"), d.Path("opt/app")))
	equal(t, "back", masks(d, tree.View()), "")
	d.Write("opt/app/work/.env", "decoy")
	equal(t, "after", masks(d, tree.View()), "opt/app/work/.env")
}

func TestUnlistableFolderIsMaskedUntilItOpens(t *testing.T) {
	if os.Getuid() == 0 && !inNamespace(t, 1000) {
		return
	}
	d := workspacetest.New(t)
	d.Write("work/closed/.env", "decoy")
	d.Must(os.Chmod(d.Path("work/closed"), 0o100))
	view := d.Open().View()
	equal(t, "closed", masks(d, view), "work/closed/")
	d.Must(os.Chmod(d.Path("work/closed"), 0o700))
	equal(t, "open", masks(d, view), "work/closed/.env")
}
