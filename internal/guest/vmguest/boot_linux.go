package vmguest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Folders of the initramfs.
const imageDir, bootRoot = "/image", "/new"

// Taking over here makes a guest of every binary that can start a machine.
func init() {
	if len(os.Args) == 0 || os.Args[0] != InitPath || os.Getpid() != 1 {
		return
	}
	// The main goroutine is still tied to its thread, which makes it slow to wake.
	go func() {
		fmt.Println("albert-vm:", boot())
		_ = unix.IoctlSetInt(1, unix.TCSBRK, 1)        // waits until the console has sent that
		_ = unix.Reboot(unix.LINUX_REBOOT_CMD_RESTART) // which ends the monitor
		os.Exit(1)
	}()
	select {}
}

// boot is the whole life of a machine's first process.
func boot() error {
	for _, step := range []func() error{loadModules, mountImage, buildRoot, switchRoot} {
		if err := step(); err != nil {
			return err
		}
	}
	arguments, err := os.ReadFile("/proc/cmdline")
	if err != nil {
		return err
	}
	_, channel, _ := strings.Cut(strings.TrimSpace(string(arguments)), ChannelArgument)
	channel, _, _ = strings.Cut(channel, " ")
	if channel == "drives" {
		return serveTier0()
	}
	stream, err := openChannel(channel)
	if err != nil {
		return fmt.Errorf("open the channel to the host: %w", err)
	}
	return Serve(stream)
}

// announce tells the monitor to take its snapshot.
func announce() { fmt.Println(Ready) }

func loadModules() error {
	names, _ := filepath.Glob("/modules/*.ko") // the pattern is well formed
	for _, name := range names {
		module, err := os.ReadFile(name)
		if err == nil {
			err = unix.InitModule(module, "")
		}
		if err != nil {
			return fmt.Errorf("load %s: %w", name, err)
		}
	}
	return nil
}

func mountImage() error {
	if err := mount("devtmpfs", "/dev", "devtmpfs", unix.MS_NOSUID, ""); err != nil {
		return err
	}
	return mount("/dev/vda", imageDir, "squashfs", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV, "")
}

// buildRoot shows the image's folders in an empty tmpfs, where the owner's
// folders can later be mounted at their own paths.
func buildRoot() error {
	const plain = unix.MS_NOSUID | unix.MS_NODEV
	err := errors.Join(
		mount("tmpfs", bootRoot, "tmpfs", plain, "mode=755"),
		mount("/dev", bootRoot+"/dev", "", unix.MS_MOVE, ""),
		mount("proc", bootRoot+"/proc", "proc", plain|unix.MS_NOEXEC, ""),
		mount("sysfs", bootRoot+"/sys", "sysfs", plain|unix.MS_NOEXEC, ""),
		mount(imageDir+"/usr", bootRoot+"/usr", "", unix.MS_BIND, ""),
		mount(imageDir+"/etc", bootRoot+"/etc", "", unix.MS_BIND, ""),
		os.Mkdir(bootRoot+"/tmp", 0o755),
		os.Chmod(bootRoot+"/tmp", fs.ModeSticky|0o777),
	)
	for _, name := range []string{"bin", "sbin", "lib", "lib64"} {
		err = errors.Join(err, os.Symlink("usr/"+name, bootRoot+"/"+name))
	}
	return err
}

// switchRoot moves the new root over the initramfs, which cannot be unmounted.
func switchRoot() error {
	if err := os.Chdir(bootRoot); err != nil {
		return err
	}
	if err := mount(".", "/", "", unix.MS_MOVE, ""); err != nil {
		return err
	}
	return unix.Chroot(".")
}

func mount(source, point, kind string, flags uintptr, options string) error {
	err := os.MkdirAll(point, 0o755)
	if err == nil {
		err = unix.Mount(source, point, kind, flags, options)
	}
	if err != nil {
		return fmt.Errorf("mount %s at %s: %w", source, point, err)
	}
	return nil
}
