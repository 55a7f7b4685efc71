package guest

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox/inside"
)

// Two processes run inside gVisor ahead of a command. The first waits for it
// and reports. The second sets up its files and identity, and then becomes it.
const initName, starterName = "albert-gvisor-init", "albert-gvisor-start"

// reportDescriptor leads to the parent of either. In the first, the command's streams follow it.
const reportDescriptor = 3

// Ids on gVisor's kernel, where 0 is the owner's.
const initUser, starterUser = 1, 2

func readTask() (t task, err error) {
	encoded, err := os.ReadFile(taskFile)
	if err != nil {
		return t, err
	}
	return t, gob.NewDecoder(bytes.NewReader(encoded)).Decode(&t)
}

// runInit never returns. When it exits, gVisor's kernel stops.
func runInit() {
	var first sync.Once
	finish := func(reply Reply) {
		first.Do(func() {
			_ = gob.NewEncoder(os.NewFile(reportDescriptor, "report")).Encode(reply) // a missing report fails the call
			os.Exit(0)
		})
	}
	t, err := readTask()
	var reply Reply
	if err == nil {
		go func() {
			for countTasks() <= t.Processes {
				time.Sleep(WatchInterval)
			}
			finish(Reply{Crowded: true})
		}()
		reply.Code, err = t.supervise()
	}
	if err != nil {
		reply.Error = err.Error()
	}
	finish(reply)
}

// countTasks counts processes and threads, which the host cannot see.
func countTasks() (tasks int) {
	entries, _ := os.ReadDir("/proc") // the kernel's ceiling holds without it
	for _, entry := range entries {
		if pid, _ := strconv.Atoi(entry.Name()); pid > 1 {
			threads, _ := os.ReadDir("/proc/" + entry.Name() + "/task") // a process that is gone has none
			tasks += len(threads)
		}
	}
	return tasks
}

func (t task) supervise() (code int, err error) {
	if err := unix.CloseRange(reportDescriptor, math.MaxInt32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return 0, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	command, err := syscall.ForkExec("/proc/self/exe", []string{starterName}, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{reportDescriptor + 1, reportDescriptor + 2, reportDescriptor + 3, uintptr(pair[1])},
		Sys: &syscall.SysProcAttr{
			Setsid:       true,
			Cloneflags:   unix.CLONE_NEWUSER,
			Unshareflags: unix.CLONE_NEWNS,
			UidMappings:  ownerMapping(t.UID),
			GidMappings:  ownerMapping(t.GID),
			Credential:   &syscall.Credential{NoSetGroups: true},
		},
	})
	// gVisor would let the command open any of these through /proc. The first three are runsc's.
	closeAll(0, 1, 2, reportDescriptor+1, reportDescriptor+2, reportDescriptor+3, pair[1])
	if err != nil {
		return 0, fmt.Errorf("start a process in gVisor: %w", err)
	}
	// gVisor lets a user signal even the first process, so that one becomes another user.
	if err := errors.Join(syscall.Setuid(initUser), unix.Shutdown(pair[0], unix.SHUT_WR)); err != nil {
		return 0, err
	}
	if complaint, err := io.ReadAll(os.NewFile(uintptr(pair[0]), "starter")); err != nil || len(complaint) > 0 {
		return 0, errors.Join(err, errors.New(string(complaint)))
	}
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, unix.WALL, nil); {
		case pid == command:
			return exitCode(status), nil
		case err != nil && !errors.Is(err, unix.EINTR):
			return 0, err
		}
	}
}

// ownerMapping gives the owner their id back: to gVisor, their files are root's.
// The set-up still needs a root, so a spare id stands in.
func ownerMapping(id int) []syscall.SysProcIDMap {
	mapping := []syscall.SysProcIDMap{{ContainerID: id, HostID: 0, Size: 1}}
	if id != 0 {
		mapping = append(mapping, syscall.SysProcIDMap{ContainerID: 0, HostID: starterUser, Size: 1})
	}
	return mapping
}

// runStarter never returns.
func runStarter() {
	runtime.LockOSThread() // ids, capabilities and filters belong to a thread
	parent := os.NewFile(reportDescriptor, "first process")
	t, err := readTask()
	if err == nil {
		err = steps(
			step{"close inherited descriptors", func() error {
				return unix.CloseRange(reportDescriptor, math.MaxInt32, unix.CLOSE_RANGE_CLOEXEC)
			}},
			step{"mount in gVisor", t.mountView},
			step{"enter the sandbox", func() error { return errors.Join(unix.Chroot(viewDir), unix.Chdir(t.Dir)) }},
			step{"limit processes", func() error { return limitTasks(taskCeiling(t.Processes)) }},
			step{"become the owner", t.becomeOwner},
			step{"filter system calls", filterSyscalls},
			step{"wait for the first process", func() error {
				_, err := io.ReadAll(parent)
				return err
			}},
			step{fmt.Sprintf("start %q", t.Argv[0]), func() error {
				syscall.Umask(t.Umask)
				return syscall.Exec(t.Argv[0], t.Argv, t.Env)
			}},
		)
	}
	_, _ = parent.WriteString(err.Error()) // there is no one else to tell
	os.Exit(1)
}

// mountView repeats the host's mounts, which gVisor sees as one file system.
// Otherwise it would call a read-only file writable, and load a program from anywhere.
func (t task) mountView() error {
	flags := map[string]uintptr{}
	for _, mount := range t.Mounts {
		flags[mount.Point] = uintptr(writable)
		if slices.Contains(mount.Options, "ro") {
			flags[mount.Point] |= unix.MS_RDONLY
		}
		if slices.Contains(mount.Options, "noexec") {
			flags[mount.Point] |= unix.MS_NOEXEC
		}
	}
	for _, point := range slices.Sorted(maps.Keys(flags)) {
		// A mount that a later one covers may have no path any more.
		if err := ifPresent(rebind(treeDir+point, viewDir+point, flags[point])); err != nil {
			return fmt.Errorf("%q: %w", point, err)
		}
	}
	// These are gVisor's own. On a read-only mount it would refuse writes to them.
	for _, name := range append(inside.Devices(), "/dev/pts") {
		if err := rebind(name, viewDir+name, unix.MS_NOEXEC); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return rebind("/proc", viewDir+"/proc", uintptr(reference))
}

// rebind is bind with the older calls, which are all that gVisor has.
func rebind(source, point string, flags uintptr) error {
	if err := unix.Mount(source, point, "", unix.MS_BIND, ""); err != nil {
		return err
	}
	return unix.Mount("", point, "", unix.MS_BIND|unix.MS_REMOUNT|flags, "")
}

func (t task) becomeOwner() error {
	if err := emptyBoundingSet(); err != nil {
		return err
	}
	for _, change := range [][2]int{{unix.SYS_SETGID, t.GID}, {unix.SYS_SETUID, t.UID}} {
		if _, _, errno := unix.RawSyscall(uintptr(change[0]), uintptr(change[1]), 0, 0); errno != 0 {
			return errno
		}
	}
	return giveUpCapabilities()
}
