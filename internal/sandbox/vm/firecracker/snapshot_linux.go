package firecracker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"albert/internal/sandbox/vm/image"
	"albert/internal/sandbox/vm/tier0"
	"albert/internal/sandbox/vm/vmm"
)

// everyoneReads lets each machine's user read a file, and none change it. The
// folders above keep all other users out.
const everyoneReads = 0o444

// takeSnapshot boots a machine until its guest is ready, and saves it in dir.
//
// The snapshot gets a copy of the root. Links to the image's own file would
// change its status, and it would have to be hashed again for every machine.
func (l launcher) takeSnapshot(ctx context.Context, want profile, from image.Image, dir, initramfs string) error {
	if err := copyFile(filepath.Join(dir, rootFile), from.Root()); err != nil {
		return err
	}
	// Firecracker has no keyboard but a reset line, and probing for one takes half a second.
	arguments := vmm.KernelArguments(want.Channel, "reboot=k", "i8042.noaux", "i8042.nokbd", "swiotlb=noforce")
	p, err := l.run(ctx, func(f folder) error {
		err := errors.Join(f.link(dir, rootFile), copyFile(f.path(kernelFile), from.Kernel()), copyFile(f.path(initramfsFile), initramfs))
		for _, d := range want.Config.Drives {
			if !d.Root {
				err = errors.Join(err, f.blank(d.Path, tier0.DriveBytes))
			}
		}
		return err
	}, func(p *process) error {
		if err := p.api.send(ctx, bootRequests(want.Config, arguments)...); err != nil {
			return err
		}
		if err := p.Ready(ctx); err != nil {
			return err
		}
		if err := p.api.send(ctx, saveRequests()...); err != nil {
			return err
		}
		return errors.Join(p.folder.takeOut(stateFile, dir), p.folder.takeOut(memoryFile, dir))
	})
	if err != nil {
		return err
	}
	return p.Close()
}

// load restores the snapshot in the process's folder, and runs it if it is what the profile says.
func (p *process) load(ctx context.Context, want profile) error {
	if err := p.api.send(ctx, loadRequest()); err != nil {
		return err
	}
	running, err := p.api.ask(ctx, configRequest())
	if err != nil {
		return err
	}
	if err := want.Config.admits(running); err != nil {
		return fmt.Errorf("the machine does not match its profile: %w", err)
	}
	return p.api.send(ctx, resumeRequest())
}

func copyFile(name, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, everyoneReads)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Chmod(everyoneReads), file.Close())
}
