package workspace_test

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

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
	view := d.Open().View()
	equal(t, "before", masks(d, view), "")
	d.Write("work/a/b/c/d/e/file", "")
	equal(t, "out of watches", masks(d, view), "")
	d.Write("work/a/b/c/d/e/.env", "decoy")
	equal(t, "after", masks(d, view), "work/a/b/c/d/e/.env")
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
