package firecracker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/sandbox/javascript"
	"albert/internal/sandbox/vm/tier0"
)

func TestScriptsTravelByDrivesWithFreshSeeds(t *testing.T) {
	bothWays(t, func(t *testing.T, r rig) {
		seeds := map[string]bool{strings.Repeat("00", 32): true}
		for _, code := range []string{"6 * 7", "'é\x00'"} {
			got, err := r.RunScript(t.Context(), code, limits)
			if err != nil || got.Output != code || len(got.Problem) != 64 || seeds[got.Problem] {
				t.Errorf("got %+v, %v", got, err)
			}
			seeds[got.Problem] = true
		}
		if r.count("PUT /vsock") > 0 || r.count("InstanceStart") != 1 {
			t.Errorf("the requests were %q", r.requests())
		}
		r.nothingIsLeft()
	})
}

func TestMachineThatBreaksItsProfileNeverRuns(t *testing.T) {
	r := newRig(t, false)
	r.misbehave("network")
	_, err := r.RunScript(t.Context(), "1", limits)
	wantError(t, err, `does not match its profile: it has "network-interfaces"`)
	_, err = r.Start(t.Context(), 128)
	wantError(t, err, `does not match its profile: it has "network-interfaces"`)
	if r.count("Resumed") > 0 {
		t.Error("it was resumed")
	}
	r.nothingIsLeft()
}

func TestScriptFailsWithItsMachine(t *testing.T) {
	r := newRig(t, false)
	r.misbehave("panic")
	_, err := r.RunScript(t.Context(), "1", limits)
	if wantError(t, err, "no readable result", "Kernel panic"); err != nil && len(err.Error()) > 5000 {
		t.Errorf("the error has %d bytes", len(err.Error()))
	}

	r.misbehave("hang")
	if _, err := r.RunScript(r.cancelledAfter("Resumed"), "1", limits); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.grace = 0
	_, err = r.RunScript(t.Context(), "1", javascript.Limits{})
	wantError(t, err, "hung")
	r.nothingIsLeft()
}

func TestOutputDriveCannotBeSwappedForAHostFile(t *testing.T) {
	r := newRig(t, false)
	decoy, err := os.Create(filepath.Join(r.dir, "decoy"))
	must(t, err)
	must(t, errors.Join(tier0.Write(decoy, tier0.Result{Outcome: javascript.Outcome{Output: "decoy"}}), decoy.Close()))
	r.misbehave("swap")
	if got, err := r.RunScript(t.Context(), decoy.Name(), limits); !errors.Is(err, tier0.ErrEmpty) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestScriptBeyondTheProfileIsRefused(t *testing.T) {
	r := newRig(t, false)
	for _, over := range []javascript.Limits{{MemoryMB: 257}, {OutputBytes: tier0.MaxOutputBytes + 1}} {
		_, err := r.RunScript(t.Context(), "1", over)
		wantError(t, err, "room for 256 MB")
	}
	_, err := r.RunScript(t.Context(), strings.Repeat("1", tier0.DriveBytes), limits)
	wantError(t, err, "do not fit")
	r.nothingIsLeft()
}

func TestTimeZone(t *testing.T) {
	zone, other := filepath.Join(t.TempDir(), "zone"), filepath.Join(t.TempDir(), "other")
	must(t, errors.Join(os.WriteFile(zone, []byte("TZif2"), 0o600), os.WriteFile(other, []byte("private"), 0o600)))
	for variable, want := range map[string]string{zone: "TZif2", ":" + zone: "TZif2", other: other, "JST-9": "JST-9", "": "UTC0"} {
		t.Setenv("TZ", variable)
		if file, rule := timeZone(); string(file)+rule != want {
			t.Errorf("TZ=%s gave %q and %q", variable, file, rule)
		}
	}
}
