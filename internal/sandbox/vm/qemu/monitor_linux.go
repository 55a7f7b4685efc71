package qemu

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/vmm"
)

// The files of a snapshot.
const memoryFile, stateFile = "memory", "state"

// New returns a monitor. Its first machine of each size takes a boot.
func New(o Options) vm.Monitor {
	return &monitor{Options: o, store: vmm.NewStore(filepath.Join(o.StateDir, name), o.Image)}
}

type monitor struct {
	Options
	store *vmm.Store
}

func (m *monitor) Name() string { return name }
func (m *monitor) Close() error { return m.store.Close() }

func (m *monitor) Start(ctx context.Context, memoryMB int) (vm.Machine, error) {
	program, err := m.find()
	if err != nil {
		return nil, vmm.Unavailable(err)
	}
	snapshot, err := m.store.Snapshot(ctx, vmm.Recipe{
		Program: program, Settings: fmt.Sprint("emulate=", m.Emulate), MemoryMB: memoryMB,
		Take: func(ctx context.Context, dir, initramfs string) error {
			return m.boot(ctx, program, dir, m.bootArguments(filepath.Join(dir, memoryFile), memoryMB, initramfs))
		},
	})
	if err != nil {
		return nil, err
	}
	restored, err := m.restore(ctx, program, snapshot, m.restoreArguments(filepath.Join(snapshot, memoryFile), memoryMB))
	switch {
	case err == nil:
		return restored, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("restore a virtual machine (if this goes on, remove %q): %w", snapshot, err)
}

// find returns QEMU's path, if this computer can run it as asked.
func (m *monitor) find() (string, error) {
	program, err := exec.LookPath(cmp.Or(m.Program, "qemu-system-x86_64"))
	if err != nil {
		return "", fmt.Errorf("QEMU is missing (%w); run `sudo apt install qemu-system-x86`", err)
	}
	if m.Emulate {
		return program, nil
	}
	if err := unix.Access("/dev/kvm", unix.R_OK|unix.W_OK); err != nil {
		return "", fmt.Errorf("cannot use /dev/kvm (%w); join the kvm group, or run `albert sandbox use qemu --emulate`, which is much slower", err)
	}
	return program, nil
}

// boot runs a machine until its guest is ready, and saves it in dir.
func (m *monitor) boot(ctx context.Context, program, dir string, arguments []string) error {
	state, err := os.Create(filepath.Join(dir, stateFile))
	if err != nil {
		return err
	}
	defer state.Close()
	booted, err := m.launch(ctx, program, arguments, func(p *vmm.Process, c *control) error {
		if err := p.Ready(ctx); err != nil {
			return err
		}
		return c.save(state)
	})
	if err != nil {
		return err
	}
	return errors.Join(booted.Close(), state.Close())
}

func (m *monitor) restore(ctx context.Context, program, dir string, arguments []string) (*machine, error) {
	state, err := os.Open(filepath.Join(dir, stateFile))
	if err != nil {
		return nil, err
	}
	defer state.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, vmm.Patience, fmt.Errorf("QEMU hung for %s", vmm.Patience))
	defer cancel()
	return m.launch(ctx, program, arguments, func(_ *vmm.Process, c *control) error { return c.load(state) })
}

// launch starts QEMU and has drive control it. If that fails or ctx ends first, nothing is left.
func (m *monitor) launch(ctx context.Context, program string, arguments []string, drive func(*vmm.Process, *control) error) (*machine, error) {
	socket, theirSocket, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	defer theirSocket.Close()
	channel, theirChannel, err := socketPair()
	if err != nil {
		return nil, err
	}
	process, err := m.store.Launch(func(string) (*exec.Cmd, error) {
		cmd := exec.Command(program, arguments...)
		cmd.ExtraFiles = []*os.File{theirSocket, theirChannel}
		return cmd, nil
	})
	_, _ = theirSocket.Close(), theirChannel.Close() // so that our ends fail when QEMU is gone
	if err != nil {
		return nil, errors.Join(err, channel.Close())
	}
	spare := context.AfterFunc(ctx, func() { _ = process.Close() })
	err = drive(process, &control{socket: socket, replies: json.NewDecoder(socket)})
	if !spare() {
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, errors.Join(process.Fail(err), channel.Close())
	}
	return &machine{channel: channel, process: process}, nil
}

type machine struct {
	channel *os.File
	process *vmm.Process
}

// Read adds to the end of the stream what the guest said last, such as why it gave up.
func (m *machine) Read(p []byte) (int, error) {
	n, err := m.channel.Read(p)
	if errors.Is(err, io.EOF) {
		err = m.process.Fail(err)
	}
	return n, err
}

func (m *machine) Write(p []byte) (int, error) { return m.channel.Write(p) }

func (m *machine) Close() error {
	_ = m.channel.Close() // fails only the second time
	return m.process.Close()
}
