package jail

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"albert/client"
	"albert/internal/home"
	"albert/internal/sandbox"
	"albert/internal/sandbox/inside"
	"albert/internal/sandbox/namespaces"
)

// reserveMB of the disk are never given to a jail, whose work no other limit bounds.
const reserveMB = 256

// Execute runs the planned program with the owner's streams, and gives its exit
// status. It returns once every process of the jail is gone.
func (r *Run) Execute(ctx context.Context, c *client.Client, arguments []string, streams Streams) (int, error) {
	plan, err := r.Plan()
	if err != nil {
		return 0, err
	}
	backend := namespaces.NewWithoutSpare(r.home)
	defer backend.Close()
	box, err := backend.Create(ctx, plan.Spec)
	if err != nil {
		return 0, err
	}
	env, closeEndpoint, err := openEndpoint(box, c, r.ID, plan)
	if err != nil {
		return 0, err
	}
	defer closeEndpoint()
	command := sandbox.Command{
		Argv: append([]string{plan.Program}, arguments...),
		Env:  append(env, "HOME="+inside.StateDir, "PATH="+plan.Path, "ALBERT_MODEL="+plan.Models[0]),
	}
	if err := home.WriteFile(filepath.Join(r.dir, startedFile), nil); err != nil {
		return 0, err
	}
	disconnect, err := streams.connect(&command)
	if err != nil {
		return 0, err
	}
	defer disconnect()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(watchDisk(ctx, r.dir, reserveMB)) }()
	exit, err := box.Execute(ctx, command)
	return exit.Code, err
}

// watchDisk returns when ctx ends or too little room is left.
func watchDisk(ctx context.Context, dir string, leastMB uint64) error {
	for {
		var room unix.Statfs_t
		if err := unix.Statfs(dir, &room); err != nil {
			return os.NewSyscallError("measure the disk", err)
		}
		if room.Bavail*uint64(room.Bsize)>>20 < leastMB {
			return fmt.Errorf("stopped with less than %d MB free on the disk of Albert's home; make room there", leastMB)
		}
		if room.Files > 0 && room.Ffree < leastMB {
			return errors.New("stopped because the disk of Albert's home can take hardly any more files; make room there")
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(40 * time.Millisecond):
		}
	}
}
