package gvisor

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"testing"

	"albert/internal/sandbox/gvisor/gvisortest"
)

// Wherever there is a C compiler, a plain `go build` links dynamically. A
// position-independent build needs the same loader, and compiles nothing anew.
func TestADynamicallyLinkedBinaryCanBeTheFirstProcess(t *testing.T) {
	gvisortest.Runsc(t)
	binary := filepath.Join(t.TempDir(), "dynamic.test")
	if output, err := exec.Command("go", "test", "-c", "-vet=off", "-ldflags=-buildmode=pie", "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	file, err := elf.Open(binary)
	must(t, err)
	defer file.Close()
	if file.Section(".interp") == nil {
		t.Fatal("the binary needs no loader")
	}
	if output, err := exec.Command(binary, "-test.run=^TestOwner").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
