package qemu

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/image/imagetest"
)

// stateVariable gives a copy of the test binary the state folder of the test that started it.
const stateVariable = "QEMU_TEST_STATE"

// stateDir is shared, so that the tests share snapshots.
var stateDir = os.Getenv(stateVariable)

var must = hometest.Must

func TestMain(m *testing.M) {
	sandboxtest.Main()
	if stateDir == "" {
		// The comma would start a new option of QEMU's, if it were not escaped.
		stateDir = hometest.Value(os.MkdirTemp("", "qemu,state"))
		defer os.RemoveAll(stateDir)
	}
	m.Run()
}

func options(t testing.TB) Options {
	return Options{StateDir: stateDir, Image: imagetest.Image(t), Emulate: true}
}

func TestConformance(t *testing.T) {
	shared := New(options(t))
	defer shared.Close()
	sandboxtest.Run(t, func(albertHome string) sandbox.Backend { return vm.New(albertHome, keptOpen{shared}) })
	wantNothingLeft(t, stateDir)
}

// keptOpen saves each case from hashing the image again.
type keptOpen struct{ vm.Monitor }

func (keptOpen) Close() error { return nil }

func open(t testing.TB, o Options) (sandbox.Backend, sandbox.Spec) {
	backend := vm.New(t.TempDir(), New(o))
	t.Cleanup(func() { must(t, backend.Close()) })
	return backend, sandboxtest.Spec(t)
}

// running lists the QEMUs whose memory lies in a state folder.
func running(state string) (pids []int) {
	for _, name := range hometest.Value(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if line, _ := os.ReadFile(name); strings.Contains(string(line), "mem-path="+escape(state)+"/") {
			pids = append(pids, hometest.Value(strconv.Atoi(strings.Split(name, "/")[2])))
		}
	}
	return pids
}

// wantNothingLeft allows a state folder only its lock and finished snapshots.
func wantNothingLeft(t *testing.T, state string) {
	t.Helper()
	if pids := running(state); len(pids) > 0 {
		t.Errorf("QEMU is still running: %v", pids)
	}
	must(t, fs.WalkDir(os.DirFS(state), ".", func(path string, _ fs.DirEntry, err error) error {
		switch path {
		case "qemu/snapshots":
			return fs.SkipDir
		case ".", "qemu", "qemu/lock", "qemu/run":
		default:
			t.Errorf("%s is left", path)
		}
		return err
	}))
}
