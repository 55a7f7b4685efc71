package javascript

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

var roomy = Limits{Time: time.Minute, MemoryMB: 32, OutputBytes: 1000}

func run(t testing.TB, code string, limits Limits) Outcome {
	t.Helper()
	outcome, err := Run(t.Context(), code, limits)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestValues(t *testing.T) {
	for code, want := range map[string]string{
		"6 * 7":                                     "42",
		"'héllo 🌍'":                                 "héllo 🌍",
		"console.log('a', [1], {b: 'c'}); 2":        "a [1] {\"b\":\"c\"}\n2",
		"let x = 1":                                 "",
		"null":                                      "null",
		"2n ** 70n":                                 "1180591620717411303424",
		"[NaN, undefined, 1n, new Date(0)]":         "[NaN,undefined,1,1970-01-01T00:00:00.000Z]",
		"new Map([['a', new Set([1])]])":            `Map [["a",Set [1]]]`,
		"const a = {}; a.a = a; a":                  `{"a":[Circular]}`,
		"await Promise.resolve(3)":                  "3",
		"(async () => 4)()":                         "4",
		"const print = 1, log = 2; log + print":     "3",
		"const f = n => n ? 1 + f(n-1) : 0; f(900)": "900",
	} {
		if got := run(t, code, roomy); got != (Outcome{Output: want}) {
			t.Errorf("%s gave %+v, want %q", code, got, want)
		}
	}
}

func TestProblemsAreNamed(t *testing.T) {
	for code, want := range map[string]string{
		"1 +* 2":                          "SyntaxError",
		"\n\nmissing()":                   ":3",
		"throw {code: 7}":                 `Uncaught {"code":7}`,
		"Promise.reject(Error('no'))":     "Uncaught Error: no",
		"new Promise(() => {})":           "never settles",
		"const f = () => f() + 1; f()":    "nest too deeply",
		"JSON.parse('['.repeat(1e6))":     "stack overflow",
		"new ArrayBuffer(64 << 20)":       "32 MB",
		"for (const a = [];;) a.push({})": "32 MB",
		"for (;;) console.log('y')":       "1000 bytes of output",
		"'é'.repeat(5000)":                "1000 bytes of output",
		"await import('os')":              "could not load module",
		"require('fs')":                   "not defined",
		"std.open('x')":                   "not defined",
		"fetch('x')":                      "not defined",
	} {
		if got := run(t, code, roomy); !strings.Contains(got.Problem, want) || len(got.Output) > roomy.OutputBytes {
			t.Errorf("%s gave %+v, want a problem with %q", code, got, want)
		}
	}
}

func TestOutputSurvivesAnException(t *testing.T) {
	if got := run(t, "console.log('so far'); null.x", roomy); got.Output != "so far" || !strings.Contains(got.Problem, "TypeError") {
		t.Errorf("got %+v", got)
	}
}

func TestTimeLimit(t *testing.T) {
	limits := roomy
	limits.Time = 200 * time.Millisecond
	for _, code := range []string{"for (;;) try { for (;;); } catch {}", "/(a+)+$/.test('a'.repeat(60) + 'b')"} {
		if got := run(t, code, limits); !strings.Contains(got.Problem, "time limit of 200ms") {
			t.Errorf("%s gave %+v", code, got)
		}
	}
}

func TestCancelStopsTheScript(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Run(ctx, "for (;;);", roomy); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestClockZoneAndRandomnessAreReal(t *testing.T) {
	t.Setenv("TZ", "JST-9")
	code := fmt.Sprintf("[Date.now() >= %d, new Date().getTimezoneOffset()]", time.Now().UnixMilli())
	if got := run(t, code, roomy); got.Output != "[true,-540]" {
		t.Errorf("got %+v", got)
	}
	if first := run(t, "Math.random()", roomy); first == run(t, "Math.random()", roomy) {
		t.Errorf("two scripts both drew %s", first.Output)
	}
}

func TestScriptsShareNothing(t *testing.T) {
	run(t, "globalThis.kept = 1", roomy)
	if got := run(t, "typeof kept", roomy); got.Output != "undefined" {
		t.Errorf("got %+v", got)
	}
}

// Go code stands in for a script that has taken over its engine.
func TestConfinementHoldsAgainstNativeCode(t *testing.T) {
	const variable = "ALBERT_TEST_DECOY"
	if decoy := os.Getenv(variable); decoy != "" {
		fmt.Print(escapes(decoy))
		os.Exit(0)
	}
	decoy := filepath.Join(t.TempDir(), "decoy")
	if err := os.WriteFile(decoy, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{variable + "=" + decoy}
	if out, err := child.CombinedOutput(); err != nil || string(out) != "[]" {
		t.Errorf("the confined process could: %s (%v)", out, err)
	}
}

func escapes(decoy string) (worked []string) {
	if err := confine(32, 10); err != nil {
		return []string{err.Error()}
	}
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"open":          second(unix.Open(decoy, unix.O_RDONLY, 0)),
		"stat":          unix.Stat(decoy, new(unix.Stat_t)),
		"make a folder": unix.Mkdir(decoy+".d", 0o700),
		"make a socket": second(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)),
		"signal":        unix.Kill(os.Getpid(), 0),
		"map 8 GB":      second(unix.Mmap(-1, 0, 8<<30, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)),
	} {
		if err == nil {
			worked = append(worked, name)
		}
	}
	if err := unix.Exec(decoy+".missing", nil, nil); !errors.Is(err, unix.EPERM) {
		worked = append(worked, "exec")
	}
	if pid, _, errno := unix.RawSyscall(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0); errno == 0 {
		if pid == 0 {
			unix.Exit(0)
		}
		worked = append(worked, "fork")
	}
	return worked
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		run(b, "1 + 1", roomy)
	}
}
