package firecracker

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/internal/sandbox"
	"albert/internal/sandbox/javascript"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/image/imagetest"
)

// realOptions name a real Firecracker, which uses this computer's KVM.
func realOptions(t testing.TB) Options {
	const variable = "ALBERT_TEST_FIRECRACKER"
	if os.Getenv(variable) == "" {
		t.Skip(variable + " does not name a Firecracker binary")
	}
	return Options{Program: os.Getenv(variable), StateDir: t.TempDir(), Image: imagetest.Image(t)}
}

func openReal(t testing.TB, o Options) *Monitor {
	m := New(o)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func TestRealConformance(t *testing.T) {
	o := realOptions(t)
	shared := keptOpen{openReal(t, o)}
	sandboxtest.Run(t, func(albertHome string) sandbox.Backend { return vm.New(albertHome, shared) })
	if left := runFolders(o.StateDir); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}

// keptOpen saves each case from hashing the image again.
type keptOpen struct{ vm.Monitor }

func (keptOpen) Close() error { return nil }

func TestRealScripts(t *testing.T) {
	o := realOptions(t)
	runner := vm.New(t.TempDir(), openReal(t, o)).(javascript.Runner)
	run := func(code string, limits javascript.Limits) string {
		t.Helper()
		got, err := runner.RunScript(t.Context(), code, limits)
		must(t, err)
		return got.Output + "|" + got.Problem
	}
	brief := limits
	brief.Time = time.Second
	if got := run("for (;;);", brief); !strings.Contains(got, "time limit of 1s") {
		t.Errorf("an endless loop gave %q", got)
	}
	for code, want := range map[string]string{
		"console.log('é'); await 6 * 7":                         "é\n42|",
		"'" + strings.Repeat("x", 1<<20) + "'.length":           "1048576|",
		"throw Error('b')":                                      "|Uncaught Error: b",
		"'x'.repeat(1e6)":                                       "limit of 32768 bytes",
		"new ArrayBuffer(300 << 20)":                            "256 MB",
		"new Uint8Array(200 << 20).fill(1).length":              "209715200|",
		fmt.Sprintf("Date.now() >= %d", time.Now().UnixMilli()): "true|",
	} {
		if got := run(code, limits); !strings.Contains(got, want) {
			t.Errorf("%.60s gave %.200q, want %q", code, got, want)
		}
	}
	for zone, want := range map[string]string{"JST-9": "-540|", "Asia/Kolkata": "-330|"} {
		t.Setenv("TZ", zone)
		if got := run("new Date().getTimezoneOffset()", limits); got != want {
			t.Errorf("in %s the offset is %s", zone, got)
		}
	}
	const draw = "globalThis.kept ??= Math.random()"
	if first := run(draw, limits); first == run(draw, limits) {
		t.Errorf("two machines both drew %s", first)
	}
	if left := runFolders(o.StateDir); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}

func TestRealSnapshotWithADeviceTooManyIsRefused(t *testing.T) {
	m := openReal(t, realOptions(t))
	wider, err := tier0Profile()
	must(t, err)
	wider.Config.Vsock = sandboxProfile(0).Config.Vsock
	p, err := m.restore(t.Context(), m.scripts, wider, func(f folder) error {
		return errors.Join(f.blank(inputFile, 1<<24), f.blank(outputFile, 1<<24))
	}, nil)
	must(t, err)
	must(t, p.Close())
	_, err = m.RunScript(t.Context(), "1", limits)
	wantError(t, err, "does not match its profile: its vsock device")
}

// The test is run again as an Albert that starts a machine, names its process and waits to be killed.
func TestRealMachineIsJailedAndDiesWithAlbert(t *testing.T) {
	const variable = "FIRECRACKER_TEST_STATE"
	o := realOptions(t)
	if dir := os.Getenv(variable); dir != "" {
		o.StateDir = dir
		started, err := New(o).Start(t.Context(), 512)
		must(t, err)
		fmt.Println(firecrackerOf(t, started))
		time.Sleep(time.Hour)
	}
	albert := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	albert.Env = append(os.Environ(), variable+"="+o.StateDir)
	said, err := albert.StdoutPipe()
	must(t, err)
	must(t, albert.Start())
	var pid int
	_, err = fmt.Fscanln(said, &pid)
	must(t, err)
	if os.Geteuid() == 0 {
		checkJail(t, pid)
	}
	must(t, albert.Process.Kill())
	_ = albert.Wait()
	sandboxtest.Eventually(t, "Firecracker is gone", func() bool { return procFile(pid, "cmdline") == "" })

	started, err := openReal(t, o).Start(t.Context(), 512)
	must(t, err)
	must(t, syscall.Kill(firecrackerOf(t, started), syscall.SIGKILL))
	if _, err := started.Read(make([]byte, 1)); err == nil {
		t.Error("a killed machine still answers")
	}
	must(t, started.Close())
	if left := runFolders(o.StateDir); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}

func procFile(pid int, name string) string {
	content, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name)) // empty once it is gone
	return string(content)
}

func firecrackerOf(t *testing.T, started vm.Machine) int {
	pid := started.(*machine).process.Pid
	if os.Geteuid() != 0 {
		return pid
	}
	child, err := strconv.Atoi(strings.TrimSpace(procFile(pid, fmt.Sprintf("task/%d/children", pid))))
	must(t, err)
	return child
}

func checkJail(t *testing.T, pid int) {
	status := procFile(pid, "status")
	if strings.Contains(status, "Uid:\t0") || strings.Contains(status, "Gid:\t0") || !strings.Contains(status, "CapPrm:\t0000000000000000") {
		t.Errorf("it has privileges:\n%s", status)
	}
	if devices := procFile(pid, "net/dev"); strings.Count(devices, ":") != 1 {
		t.Errorf("it has a network:\n%s", devices)
	}
	if _, err := os.Stat(fmt.Sprintf("/proc/%d/root/%s", pid, rootFile)); err != nil || strings.Count(procFile(pid, "mounts"), "\n") != 1 {
		t.Errorf("its root is not its folder alone: %v\n%s", err, procFile(pid, "mounts"))
	}
}
