// Package backends lists the sandbox back ends, and opens the one that the owner chose.
package backends

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"albert/internal/home"
	"albert/internal/sandbox"
	"albert/internal/sandbox/gvisor"
	"albert/internal/sandbox/namespaces"
	"albert/internal/sandbox/seatbelt"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/firecracker"
	"albert/internal/sandbox/vm/image"
	"albert/internal/sandbox/vm/qemu"
)

// Choice is a back end with all that it needs. It comes from the sealed config.
type Choice struct {
	Name string
	Options
}

// Options is the [isolation] table of config.toml.
type Options struct {
	// Program and Jailer are absolute, so that no later PATH decides what isolates.
	Program   string `toml:"program"`
	Jailer    string `toml:"jailer"`
	ImageHash string `toml:"image_hash"`
	Emulate   bool   `toml:"emulate"`
}

// Kind describes one back end.
type Kind struct {
	Name string
	// System is the GOOS that it runs on. Program is its usual name on PATH, if it needs one.
	System, Program string
	NeedsImage      bool
	protects        string
	open            func(albertHome string, c Choice) sandbox.Backend
}

// Kinds lists the back ends, the strongest first.
func Kinds() []Kind {
	return []Kind{
		{"firecracker", "linux", "firecracker", true, "hostile commands and bugs in the guest's kernel; not bugs in KVM or Firecracker", openFirecracker},
		{"qemu", "linux", "qemu-system-x86_64", true, "hostile commands and bugs in the guest's kernel; not bugs in KVM or QEMU", openQEMU},
		{"gvisor", "linux", "runsc", false, "hostile commands and most bugs in the host's kernel; not bugs in gVisor", openGVisor},
		{"namespaces", "linux", "", false, "hostile commands; not bugs in the host's kernel", func(dir string, _ Choice) sandbox.Backend { return namespaces.New(dir) }},
		{"seatbelt", "darwin", "", false, "hostile commands; not bugs in the host's kernel", func(dir string, _ Choice) sandbox.Backend { return seatbelt.New(dir) }},
	}
}

// Names lists the values that Choice.Name can take.
func Names() (names []string) {
	for _, kind := range Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

// Native lists the back ends of this operating system. The last needs nothing installed.
func Native() []Kind {
	return slices.DeleteFunc(Kinds(), func(kind Kind) bool { return kind.System != runtime.GOOS })
}

// Builtin is the back end that needs nothing installed.
func Builtin() Choice {
	native := Native()
	return Choice{Name: native[len(native)-1].Name}
}

// Kind is the zero value for an unknown name.
func (c Choice) Kind() Kind {
	kinds := Kinds()
	if at := slices.IndexFunc(kinds, func(kind Kind) bool { return kind.Name == c.Name }); at >= 0 {
		return kinds[at]
	}
	return Kind{}
}

// Protects says what the back end protects against, and what not.
func (c Choice) Protects() string {
	if c.Emulate && c.Name == "qemu" {
		return "hostile commands; QEMU does not promise that software emulation holds a guest whose kernel is broken into"
	}
	return c.Kind().protects
}

// Switched gives the choice of another back end, with its program as found on PATH.
// The guest image serves both kinds of machine, so it stays.
func (c Choice) Switched(name string) Choice {
	if name != c.Name {
		c = Choice{name, Options{ImageHash: c.ImageHash}}
	}
	if program := c.Kind().Program; program != "" && c.Program == "" {
		// With its error, LookPath still names what a relative entry of PATH finds, perhaps in a workspace.
		if found, err := exec.LookPath(program); err == nil {
			c.Program = found
		}
	}
	return c
}

// Open returns the chosen back end and never another. If that cannot work, its
// Create says why.
func (c Choice) Open(albertHome string) sandbox.Backend {
	if err := c.check(); err != nil {
		return sandbox.Refusing(c.Name, err)
	}
	return c.Kind().open(albertHome, c)
}

func (c Choice) check() error {
	kind := c.Kind()
	switch {
	case kind.System != runtime.GOOS:
		return fmt.Errorf("%s does not run on this system; see `albert sandbox list`", c.Name)
	case kind.Program != "" && c.Program == "":
		return fmt.Errorf("%s needs the program %s; install it, then run `albert sandbox use %[1]s`", c.Name, kind.Program)
	case kind.NeedsImage && c.ImageHash == "":
		return fmt.Errorf("%s needs a guest image; run `albert sandbox build-image`", c.Name)
	}
	return nil
}

func openGVisor(albertHome string, c Choice) sandbox.Backend {
	return gvisor.New(albertHome, c.Program)
}

func openQEMU(albertHome string, c Choice) sandbox.Backend {
	return vm.New(albertHome, qemu.New(qemu.Options{
		Program: c.Program, StateDir: stateDir(albertHome), Image: c.image(albertHome), Emulate: c.Emulate,
	}))
}

func openFirecracker(albertHome string, c Choice) sandbox.Backend {
	return vm.New(albertHome, firecracker.New(firecracker.Options{
		Program: c.Program, Jailer: c.Jailer, StateDir: stateDir(albertHome), Image: c.image(albertHome),
	}))
}

func stateDir(albertHome string) string { return filepath.Join(albertHome, home.Machines, "state") }

// ImagesDir holds a folder for each guest image, named by its hash.
func ImagesDir(albertHome string) string { return filepath.Join(albertHome, home.Machines, "images") }

func (c Choice) image(albertHome string) image.Image {
	return image.Image{Dir: filepath.Join(ImagesDir(albertHome), c.ImageHash), Hash: c.ImageHash}
}
