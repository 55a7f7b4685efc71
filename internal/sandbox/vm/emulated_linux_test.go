package vm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/image/imagetest"
	"albert/internal/sandbox/vm/qemu"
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
	run := func(t *testing.T, box sandbox.Sandbox, script string) string {
		var output strings.Builder
		_, err := box.Execute(t.Context(), sandbox.Command{Argv: []string{"/bin/sh", "-c", script}, Stdout: &output, Stderr: &output})
		hometest.Must(t, err)
		hometest.Must(t, box.Destroy())
		return strings.TrimSpace(output.String())
	}

	t.Run("copies of one snapshot share no random state, and know the time", func(t *testing.T) {
		seen := map[string]bool{}
		for range 2 {
			before := time.Now().Unix()
			box := hometest.Value(backend.Create(t.Context(), spec))
			// The kernel draws the boot id when it is first read.
			lines := strings.Split(run(t, box, "date +%s; od -An -N16 -tx1 /dev/urandom; cat /proc/sys/kernel/random/boot_id"), "\n")
			if len(lines) != 3 || seen[lines[1]] || seen[lines[2]] {
				t.Fatalf("got %q after %v", lines, seen)
			}
			seen[lines[1]], seen[lines[2]] = true, true
			if now, _ := strconv.ParseInt(lines[0], 10, 64); now < before {
				t.Errorf("the machine's clock shows %s, but it was made after %d", lines[0], before)
			}
		}
	})
	t.Run("commands run as the owner", func(t *testing.T) {
		box := hometest.Value(vm.CreateAs(t.Context(), backend, spec, 54321))
		if got, want := run(t, box, "id -u; id -g; umask; echo $HOME"), fmt.Sprint("54321\n54322\n0027\n", dir); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
