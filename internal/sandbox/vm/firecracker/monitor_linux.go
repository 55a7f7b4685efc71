package firecracker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/vmm"
)

// Monitor is a vm.Monitor and a javascript.Runner.
type Monitor struct {
	options Options
	// Each profile has a store, because a store keeps snapshots of one kind.
	sandboxes, scripts *vmm.Store

	privileged bool
	kvmDevice  string
	// grace is how long past its time limit a script's machine may take to answer.
	grace time.Duration
}

// New returns a monitor. Its first machine of each kind and size takes a boot.
func New(o Options) *Monitor {
	return &Monitor{
		options:    o,
		sandboxes:  vmm.NewStore(filepath.Join(o.StateDir, name), o.Image),
		scripts:    vmm.NewStore(filepath.Join(o.StateDir, name+"-tier0"), o.Image),
		privileged: os.Geteuid() == 0,
		kvmDevice:  "/dev/kvm",
		grace:      20 * time.Second,
	}
}

// Close kills every machine and waits until nothing of them is left.
func (m *Monitor) Close() error { return errors.Join(m.sandboxes.Close(), m.scripts.Close()) }

// Start implements vm.Monitor.
func (m *Monitor) Start(ctx context.Context, memoryMB int) (vm.Machine, error) {
	started := &machine{}
	p, err := m.restore(ctx, m.sandboxes, sandboxProfile(memoryMB), nil, func(ctx context.Context, p *process) (err error) {
		started.Conn, err = p.connect(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	started.process = p
	return started, nil
}

// restore starts a machine from the profile's snapshot. furnish adds files to
// its folder beforehand, and reach is called once it runs. Either may be nil.
func (m *Monitor) restore(ctx context.Context, store *vmm.Store, want profile, furnish func(folder) error, reach func(context.Context, *process) error) (*process, error) {
	launch, err := m.launcher(store)
	if err != nil {
		return nil, vmm.Unavailable(err)
	}
	snapshot, err := store.Snapshot(ctx, vmm.Recipe{
		Program: launch.program, Settings: fmt.Sprint(want.Version, want.Config.Machine.CPUs), MemoryMB: want.Config.Machine.MemoryMB,
		Take: func(ctx context.Context, dir, initramfs string) error {
			return launch.takeSnapshot(ctx, want, m.options.Image, dir, initramfs)
		},
	})
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, vmm.Patience, fmt.Errorf("it hung for %s", vmm.Patience))
	defer cancel()
	p, err := launch.run(limited, func(f folder) error {
		if err := f.link(snapshot, rootFile, stateFile, memoryFile); err != nil || furnish == nil {
			return err
		}
		return furnish(f)
	}, func(p *process) error {
		if err := p.load(limited, want); err != nil || reach == nil {
			return err
		}
		return reach(limited, p)
	})
	switch {
	case err == nil:
		return p, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("restore a virtual machine (if this goes on, remove %q): %w", snapshot, err)
}
