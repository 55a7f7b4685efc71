package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/sandbox/backends"
	"albert/internal/sandbox/gvisor"
	"albert/internal/sandbox/namespaces"
	"albert/internal/sandbox/seatbelt"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/firecracker"
	"albert/internal/sandbox/vm/image"
	"albert/internal/sandbox/vm/qemu"
	"albert/internal/sandbox/vm/vmm"
)

// Backend returns a new sandbox back end, which the caller closes.
func (s *Sealed) Backend() sandbox.Backend { return NewBackend(s.Dir, s.Config) }

// NewBackend is Sealed.Backend for a config that is not saved yet.
func NewBackend(dir string, c config.Config) sandbox.Backend {
	if err := cmp.Or(checkIsolation(c, c.Workspaces), c.Backend().Check()); err != nil {
		return sandbox.Refusing(c.Sandbox, err)
	}
	return openBackend(dir, c.Backend())
}

// openBackend returns the chosen back end and never another. If that cannot work, its Create says why.
func openBackend(dir string, c backends.Choice) sandbox.Backend {
	state := machineState(dir)
	guest := image.Image{Dir: filepath.Join(backends.ImagesDir(dir), c.ImageHash), Hash: c.ImageHash}
	switch c.Name {
	case "firecracker":
		return vm.New(dir, firecracker.New(firecracker.Options{Program: c.Program, Jailer: c.Jailer, StateDir: state, Image: guest}))
	case "qemu":
		return vm.New(dir, qemu.New(qemu.Options{Program: c.Program, StateDir: state, Image: guest, Emulate: c.Emulate}))
	case "gvisor":
		return gvisor.New(dir, c.Program)
	case "namespaces":
		return namespaces.New(dir)
	case "seatbelt":
		return seatbelt.New(dir)
	}
	return sandbox.Refusing(c.Name, errors.New("this build lacks that back end; see `albert sandbox list`"))
}

func machineState(dir string) string { return filepath.Join(dir, home.Machines, "state") }

// Orphans lists the sandbox processes that have outlived their Albert, whichever back end is chosen now.
func (s *Sealed) Orphans() []int {
	return append(namespaces.Orphans(), vmm.Orphans(machineState(s.Dir))...)
}

// ProbeBackend does a whole call on the config's back end, and leaves no spare sandbox behind.
func ProbeBackend(ctx context.Context, dir string, c config.Config) error {
	backend := NewBackend(dir, c)
	defer backend.Close()
	return sandbox.Probe(ctx, backend)
}

// CheckGrant refuses a folder that may never be opened to a conversation.
func (s *Sealed) CheckGrant(folder string) error {
	resolved, err := Folder(s.Dir, folder)
	if err != nil {
		return err
	}
	return checkIsolation(s.Config, []string{resolved})
}

// checkIsolation refuses a program that isolates the agent if, with those folders, the agent could replace it.
func checkIsolation(c config.Config, folders []string) error {
	var writable []string
	for _, path := range expandAll(folders) {
		writable = append(writable, resolve(path))
	}
	for _, program := range []string{c.Isolation.Program, c.Isolation.Jailer} {
		if program != "" && (layer.WithinAny(resolve(program), writable) || agentLink(program, writable) != "") {
			return fmt.Errorf("%q lies in a folder where the agent could replace it; install it elsewhere, and name it with `albert sandbox use %s --program`",
				program, c.Sandbox)
		}
	}
	return nil
}

// SandboxLimits gives the configured limits of one command.
func (s *Sealed) SandboxLimits() sandbox.Limits {
	limits := s.Config.Limits
	return sandbox.Limits{MemoryMB: limits.MemoryMB, Processes: limits.Processes, DiskMB: limits.DiskMB}
}
