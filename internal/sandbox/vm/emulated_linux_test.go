package vm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/image/imagetest"
	"albert/internal/sandbox/vm/qemu"
	"albert/internal/sandbox/vm/wire"
	"albert/internal/workspace"
)

// TestOnQEMU covers what only a kernel of the guest's own can show.
func TestOnQEMU(t *testing.T) {
	backend := vm.New(t.TempDir(), qemu.New(qemu.Options{StateDir: t.TempDir(), Image: imagetest.Image(t), Emulate: true}))
	defer backend.Close()
	dir := hometest.Value(filepath.EvalSymlinks(t.TempDir()))
	hometest.Must(t, os.Chmod(dir, 0o755))
	t.Setenv("HOME", dir)
	spec := sandbox.Spec{
		Mounts: workspace.Mounts{References: []string{dir}, System: sandbox.SystemRoots()},
		Limits: sandbox.Limits{MemoryMB: 64, DiskMB: 2},
	}
	run := func(box sandbox.Sandbox, script string) string {
		var output strings.Builder
		_, err := box.Execute(t.Context(), sandbox.Command{Argv: []string{"/bin/sh", "-c", script}, Stdout: &output, Stderr: &output})
		hometest.Must(t, err)
		hometest.Must(t, box.Destroy())
		return strings.TrimSpace(output.String())
	}

	// The kernel draws the boot id when it is first read.
	const random = "od -An -N16 -tx1 /dev/urandom; cat /proc/sys/kernel/random/boot_id; "
	first := strings.Split(run(hometest.Value(backend.Create(t.Context(), spec)), random), "\n")
	later := time.Date(2040, 6, 1, 0, 0, 0, 0, time.UTC)
	box := hometest.Value(vm.CreateAt(t.Context(), backend, spec, later, func(c *wire.Claim) {
		c.Owner.UID, c.Owner.GID, c.Owner.Umask = 54321, 54322, 0o027
	}))
	second := strings.SplitN(run(box, random+"date +%Y; id -u; id -g; umask; echo $HOME"), "\n", 3)
	if len(first) != 2 || len(second) != 3 || first[0] == second[0] || first[1] == second[1] {
		t.Fatalf("two copies of one snapshot printed %q and %q", first, second)
	}
	if want := "2040\n54321\n54322\n0027\n" + dir; second[2] != want {
		t.Errorf("the year and the owner are %q, want %q", second[2], want)
	}

	// The kernel mixes in timings too, so the copies could differ by luck.
	_, err := vm.CreateAt(t.Context(), backend, spec, later, func(c *wire.Claim) { c.Entropy = nil })
	hometest.WantError(t, err, "reseed the random generator")
}
