// Package backends lists the sandbox back ends and what each needs. It links
// none of them, so that reading the config does not: package setup opens one.
package backends

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"albert/internal/home"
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
}

// Kinds lists the back ends, the strongest first.
func Kinds() []Kind {
	return []Kind{
		{"firecracker", "linux", "firecracker", true, "hostile commands and bugs in the guest's kernel; not bugs in KVM or Firecracker"},
		{"qemu", "linux", "qemu-system-x86_64", true, "hostile commands and bugs in the guest's kernel; not bugs in KVM or QEMU"},
		{"gvisor", "linux", "runsc", false, "hostile commands and most bugs in the host's kernel; not bugs in gVisor"},
		{"namespaces", "linux", "", false, "hostile commands; not bugs in the host's kernel"},
		{"seatbelt", "darwin", "", false, "hostile commands; not bugs in the host's kernel"},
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

// Check says what the choice lacks on this system.
func (c Choice) Check() error {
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

// ImagesDir holds a folder for each guest image, named by its hash.
func ImagesDir(albertHome string) string { return filepath.Join(albertHome, home.Machines, "images") }

// Locate finds a back end's program, and gives its real path.
func Locate(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
