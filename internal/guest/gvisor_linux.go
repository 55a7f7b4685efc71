package guest

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"albert/internal/layer/subtree"
	"albert/internal/sandbox/inside"
	"albert/internal/sandbox/mountinfo"
)

// With gVisor, the guest builds the same tree but stays in the staging area,
// cut off from the host, and boots a kernel there for each command. So the
// host's kernel still enforces every mask, read-only mount and the disk limit,
// even against a command that has taken over gVisor's.

// What the staging area holds for runsc.
const (
	runscProgram = "/runsc"
	bundleDir    = "/bundle"
	runscLog     = "/log"
	// skeletonDir is the root of gVisor's file system, which gets it read-only, as bootDir.
	skeletonDir, bootDir = "/skeleton", "/boot"
)

// What the skeleton holds.
const (
	treeDir  = "/tree" // the sandbox's files
	viewDir  = "/view" // where they are put together again for the command
	taskFile = "/task"
)

// task tells the processes inside gVisor what to run. runsc's own configuration
// cannot: it is JSON, which would alter names that are not UTF-8.
type task struct {
	Argv, Env       []string
	Dir             string
	Mounts          []mountinfo.Mount
	UID, GID, Umask int
	Processes       int
}

// gVisor runs one sandbox's commands.
type gVisor struct {
	dir       string
	processes int
	// networked is set once a port is open. Until then gVisor has no use for the host's sockets.
	networked bool
}

// hostTasks is how many of the host's threads gVisor needs for so many of its own.
func hostTasks(own int) int { return 3*min(own, mostPIDs) + 128 }

// stageRunsc gives the staging area all that runsc looks for.
func stageRunsc(program string) error {
	folders := []string{"/tmp", bundleDir, bootDir}
	for _, name := range []string{treeDir, viewDir, "/dev", "/proc", "/sys", "/tmp"} {
		folders = append(folders, skeletonDir+name)
	}
	for _, name := range folders {
		if err := os.MkdirAll(name, 0o755); err != nil {
			return err
		}
	}
	// A build with cgo needs its loader and C library, which are among the read-only system folders.
	for _, name := range []string{"/lib", "/lib64", "/usr"} {
		if err := os.Symlink(treeDir+name, skeletonDir+name); err != nil {
			return err
		}
	}
	return errors.Join(
		unix.Chmod(skeletonDir, 0o755),
		bind(skeletonDir, bootDir, reference),
		bindFile(hostDir+os.DevNull, os.DevNull, device),
		bindFile(hostDir+program, runscProgram, runnable),
		protectSettings(),
	)
}

// protectSettings leaves only the processes' own folders of /proc writable.
// Root needs no capability to change the machine through the rest.
func protectSettings() error {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if name := "/proc/" + entry.Name(); name != "/proc/1" && (info.IsDir() || info.Mode().IsRegular() && info.Mode()&0o222 != 0) {
			if err := bind(name, name, reference); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// sealStage is leaveStage for gVisor, which brings its own /proc and devices.
func sealStage() error {
	for _, name := range append(inside.Devices(), "/dev/pts", "/proc") {
		if err := unix.Unmount(rootDir+name, unix.MNT_DETACH); err != nil {
			return err
		}
	}
	return errors.Join(
		restrict(rootDir, runnable),
		unix.Mount(rootDir, bootDir+treeDir, "", unix.MS_MOVE, ""),
		unix.Mount("", "/", "", unix.MS_REMOUNT|uintptr(writable), "size=64m"), // for runsc's state and log
		unix.Unmount(scratchDir, unix.MNT_DETACH),
		unix.Unmount(hostDir, unix.MNT_DETACH),
	)
}

// TreeMounts picks the sandbox's own mounts from the table of a guest that runs gVisor.
func TreeMounts(table []byte) ([]mountinfo.Mount, error) {
	mounts, err := mountinfo.Parse(string(table))
	mounts = slices.DeleteFunc(mounts, func(m mountinfo.Mount) bool { return !subtree.Within(m.Point, bootDir+treeDir) })
	for i, m := range mounts {
		mounts[i].Point = "/" + strings.TrimPrefix(m.Point[len(bootDir+treeDir):], "/")
	}
	return mounts, err
}

// run returns once gVisor, and so all that the command started, is gone.
func (g *gVisor) run(j job) Reply {
	// The launcher's thread could not start runsc, which needs namespaces and mounts.
	done := make(chan Reply)
	go func() {
		runtime.LockOSThread() // for good: it takes runsc's filter
		reply, err := g.boot(j)
		if err != nil {
			reply = Reply{Error: err.Error(), Broken: true}
		}
		done <- reply
	}()
	return <-done
}

func (g *gVisor) boot(j job) (reply Reply, err error) {
	defer closeAll(j.streams...)
	if err := errors.Join(g.writeTask(j.Run), os.WriteFile(bundleDir+"/config.json", []byte(runscConfig), 0o600)); err != nil {
		return reply, err
	}
	if err := filterAllBut(neededByRunsc[:]); err != nil {
		return reply, fmt.Errorf("filter runsc's system calls: %w", err)
	}
	// Unlike a pipe, a socket cannot be opened again through /proc, to forge a report.
	report, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return reply, err
	}
	reports := os.NewFile(uintptr(report[0]), "report")
	defer reports.Close()
	runsc, err := startRunsc(g.networked, report[1], j.streams)
	closeAll(report[1])
	if err != nil {
		return reply, fmt.Errorf("start runsc, which must be statically linked: %w", err)
	}
	status, err := reap(runsc)
	if err != nil {
		return reply, err
	}
	// runsc's status cannot tell its own failure from the command's.
	const longestReport = 8 << 10
	if status != 0 || gob.NewDecoder(io.LimitReader(reports, longestReport)).Decode(&reply) != nil {
		return reply, fmt.Errorf("gVisor ended before the command did: runsc's status was %d%s", status, runscComplaint())
	}
	return reply, nil
}

func (g *gVisor) writeTask(run *Run) error {
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		return err
	}
	t := task{Argv: run.Argv, Env: run.Env, Dir: g.dir, UID: os.Getuid(), GID: os.Getgid(), Processes: g.processes}
	if t.Mounts, err = TreeMounts(table); err != nil {
		return err
	}
	t.Umask = syscall.Umask(0)
	defer syscall.Umask(t.Umask)
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(t); err != nil {
		return err
	}
	return os.WriteFile(skeletonDir+taskFile, encoded.Bytes(), 0o644)
}
