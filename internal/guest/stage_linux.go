package guest

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox/inside"
)

// Until Claim, the guest's root is a staging area with these folders.
const (
	hostDir    = "/host"    // the host's root
	rootDir    = "/root"    // the sandbox's root to be
	scratchDir = "/scratch" // one size-limited tmpfs that holds all writes
	masksDir   = "/masks"   // one layer of whiteouts for each overlay
)

// ExchangeFolder and InputFolder are where the host finds the sandbox's
// folders of those names, in the scratch file system.
const ExchangeFolder, InputFolder = "exchange", "input"

// CacheFolder is where the host finds what was written to Claim.Cache.
const CacheFolder = "cache"

// UpperFolder is where the host finds what was written to Claim.Workspaces[i].
func UpperFolder(i int) string { return "upper" + strconv.Itoa(i) }

func enterStage() error {
	// Any folder will do for a moment: pivot_root uncovers it again.
	const foothold = "/dev"
	// As a slave the waiting guest pins no drive that the owner unmounts.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", foothold, "tmpfs", uintptr(writable), "mode=700"); err != nil {
		return err
	}
	for _, dir := range []string{hostDir, masksDir, "/proc"} {
		if err := unix.Mkdir(foothold+dir, 0o700); err != nil {
			return err
		}
	}
	if err := unix.PivotRoot(foothold, foothold+hostDir); err != nil {
		return err
	}
	if err := unix.Mount("proc", "/proc", "proc", uintptr(writable|unix.MS_NOEXEC), ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	return mountNew("tmpfs", rootDir, writable, "mode=755")
}

// leaveStage makes the sandbox's root the only thing that is mounted.
func leaveStage() error {
	if err := restrict(rootDir, runnable); err != nil {
		return err
	}
	if err := unix.Chdir(rootDir); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	return unix.Unmount(".", unix.MNT_DETACH)
}

func mountProc() error {
	// Read-only, because root needs no capability to write to /proc/sys.
	if err := mountNew("proc", rootDir+"/proc", reference, ""); err != nil {
		return err
	}
	// These tell about the host, whatever the namespace.
	for _, name := range []string{"cmdline", "keys", "key-users", "timer_list", "sched_debug", "kpageflags", "vmallocinfo"} {
		if err := bind(hostDir+"/dev/null", rootDir+"/proc/"+name, device); err != nil && !absent(err) {
			return err
		}
	}
	return nil
}

func mountDev() error {
	const dev = rootDir + "/dev/"
	for _, name := range inside.Devices() {
		if err := bindFile(hostDir+name, rootDir+name, device); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for name, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx",
	} {
		if err := unix.Symlink(target, dev+name); err != nil {
			return err
		}
	}
	return mountNew("devpts", dev+"pts", device&^unix.MS_RDONLY, "newinstance,ptmxmode=666,max=64")
}

// writeHosts lets a command find the servers that it starts itself.
func writeHosts() error {
	if err := unix.Mkdir(rootDir+"/etc", 0o755); err != nil {
		return err
	}
	return os.WriteFile(rootDir+"/etc/hosts", []byte("127.0.0.1 localhost\n::1 localhost\n"), 0o644)
}

// HomeFolder is the part of the scratch file system that commands see as $HOME.
const HomeFolder = "home"

func mountScratch(home string, diskMB int) error {
	options := fmt.Sprintf("mode=700,size=%dm,nr_inodes=%d", diskMB, diskMB*inside.FilesPerMB)
	if err := mountNew("tmpfs", scratchDir, writable, options); err != nil {
		return err
	}
	folders := []string{ExchangeFolder, InputFolder, "tmp", "var-tmp", "shm", HomeFolder}
	for i, point := range inside.ScratchDirs(home) {
		source := scratchDir + "/" + folders[i]
		if err := unix.Mkdir(source, 0o700); err != nil {
			return err
		}
		if err := os.MkdirAll(rootDir+point, 0o755); err != nil {
			return err
		}
		if err := bind(source, rootDir+point, writable); err != nil {
			return fmt.Errorf("%s: %w", point, err)
		}
	}
	return nil
}
