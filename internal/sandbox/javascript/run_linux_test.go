package javascript

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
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

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		run(b, "1 + 1", roomy)
	}
}
