package cli

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/audit"
	"albert/internal/home"
	"albert/internal/model/modeltest"
	"albert/internal/sandbox/namespaces"
	"albert/internal/secret"
)

func (r *setupRig) doctor() (map[string]doctorResult, error) {
	r.Helper()
	out, err := r.run("", "doctor", "--json")
	var list []doctorResult
	r.must(json.Unmarshal([]byte(out), &list))
	results := map[string]doctorResult{}
	for _, result := range list {
		results[result.ID] = result
	}
	return results, err
}

func TestDoctorPassesANewSetUp(t *testing.T) {
	r := newSetupRig(t)
	r.setUp()
	results, err := r.doctor()
	if results["sandbox"].Status == doctorFailed {
		t.Skip("this machine has no sandbox: " + results["sandbox"].Detail)
	}
	for _, id := range []string{"config", "disk", "secret-store", "seal", "folders", "sandbox", "mounts", "audit", "provider", "judge"} {
		if results[id].Status != doctorOK || err != nil {
			t.Errorf("%s: %+v, %v", id, results[id], err)
		}
	}
}

func TestDoctorNamesEachFix(t *testing.T) {
	for _, tc := range []struct {
		id, fix string
		damage  func(r *setupRig)
	}{
		{"config", "albert init", func(r *setupRig) { r.must(os.Remove(filepath.Join(r.home, home.Config))) }},
		{"config", "line 3", func(r *setupRig) { r.edit(home.Config, "version", "edition") }},
		{"secret-store", "restore", func(r *setupRig) { r.must(os.Remove(filepath.Join(r.home, "master.key"))) }},
		{"seal", "albert seal", func(r *setupRig) { r.edit(home.Constitution, "Never", "Always") }},
		{"folders", "put it back", func(r *setupRig) { r.must(os.Remove(r.workspace)) }},
		{"provider", "albert secret set", func(r *setupRig) { r.must(r.sealed().Secrets.Set(secret.ModelKey, secret.New("expired"), nil)) }},
		{"judge", "albert judge validate", func(r *setupRig) {
			r.server.Handle("judge", func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "{}", Model: "other"} })
		}},
		{"audit", "damaged", func(r *setupRig) {
			log, err := audit.Open(filepath.Join(r.home, home.Audit), r.sealed().Secrets.Key("audit"))
			r.must(err)
			_, err = log.Append(audit.Entry{Kind: "call"}, nil)
			r.must(errors.Join(err, log.Close()))
			names, _ := filepath.Glob(filepath.Join(r.home, home.Audit, "*.jsonl"))
			r.must(os.Truncate(names[0], 0))
		}},
	} {
		t.Run(tc.id, func(t *testing.T) {
			r := newSetupRig(t)
			r.setUp()
			tc.damage(r)
			results, err := r.doctor()
			if got := results[tc.id]; got.Status != doctorFailed || !strings.Contains(got.Detail, tc.fix) || err == nil {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestDoctorSendsNoKeyToAnUnsealedAddress(t *testing.T) {
	r := newSetupRig(t)
	r.setUp()
	other := modeltest.New(t)
	r.edit(home.Config, r.server.URL, other.URL)
	if results, _ := r.doctor(); results["provider"].Status != doctorSkipped || len(other.Requests("agent")) > 0 {
		t.Errorf("got %+v", results["provider"])
	}
}

// apparmorRoot is a file system whose parser runs script, with a binary that anyone can replace.
func apparmorRoot(t *testing.T, script string) (root, binary string) {
	root = t.TempDir()
	binary = filepath.Join(root, "shared", "albert")
	var err error
	for _, name := range []string{apparmorParser, apparmorProfile, apparmorBinary, "shared/albert"} {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
	}
	if err := errors.Join(err,
		os.WriteFile(filepath.Join(root, apparmorParser), []byte("#!/bin/sh\n"+script), 0o755),
		os.WriteFile(binary, []byte("program"), 0o755),
		os.Chmod(filepath.Dir(binary), 0o777),
	); err != nil {
		t.Fatal(err)
	}
	return root, binary
}

func TestFixSandboxNamesOnlyABinaryThatOthersCannotReplace(t *testing.T) {
	root, binary := apparmorRoot(t, `cat > "$0.loaded"`)
	copied := filepath.Join(root, apparmorBinary)
	for _, from := range []string{binary, binary, copied} {
		if allowed, err := apparmorInstall(t.Context(), root, from); err != nil || allowed != copied {
			t.Fatalf("from %s: got %q, %v", from, allowed, err)
		}
	}
	profile := namespaces.AppArmorProfile(copied)
	for name, want := range map[string]string{apparmorProfile: profile, apparmorParser + ".loaded": profile, apparmorBinary: "program"} {
		if got, _ := os.ReadFile(filepath.Join(root, name)); string(got) != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func TestFixSandboxFailsWithoutHarm(t *testing.T) {
	root, binary := apparmorRoot(t, "echo no such abi; exit 1")
	taken := filepath.Join(root, apparmorBinary)
	for _, step := range []struct {
		want  string
		after func() error
	}{
		{"no such abi", func() error { return os.WriteFile(taken, []byte("another program"), 0o755) }},
		{"is taken", func() error { return os.Remove(filepath.Join(root, apparmorParser)) }},
		{"not installed", func() error { return nil }},
	} {
		if _, err := apparmorInstall(t.Context(), root, binary); err == nil || !strings.Contains(err.Error(), step.want) {
			t.Errorf("got %v, want %q", err, step.want)
		}
		if err := step.after(); err != nil {
			t.Fatal(err)
		}
	}
	if kept, _ := os.ReadFile(taken); string(kept) != "another program" || !home.Absent(filepath.Join(root, apparmorProfile)) {
		t.Error("another program was replaced, or a rejected profile was left")
	}
}
