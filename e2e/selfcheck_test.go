package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
	"albert/internal/selfcheck"
)

// scratch gives the commands a temporary folder of their own, which they must leave empty.
func scratch(a *Albert) (left func() int) {
	dir := a.T.TempDir()
	a.Env = append(a.Env, "TMPDIR="+dir)
	left = func() int {
		entries, err := os.ReadDir(dir)
		Must(a.T, err)
		return len(entries)
	}
	a.T.Cleanup(func() { Want(a.T, "what was left behind", left(), 0) })
	return left
}

// checked runs selfcheck, and gives the ids and the details of the attempts by status.
func checked(a *Albert, wantCode int) (ids, details map[selfcheck.Status]string) {
	a.T.Helper()
	scratch(a)
	stdout, stderr, code := a.Start("albert", "", "selfcheck", "--json").End()
	Want(a.T, "the exit code, after "+stderr, code, wantCode)
	var results []selfcheck.Result
	Must(a.T, json.Unmarshal([]byte(stdout), &results))
	ids, details = map[selfcheck.Status]string{}, map[selfcheck.Status]string{}
	for _, result := range results {
		ids[result.Status] = strings.TrimSpace(ids[result.Status] + " " + result.ID)
		details[result.Status] += result.Detail
	}
	return ids, details
}

func TestSelfcheckHoldsBeforeAnySetUpAndLeavesNothing(t *testing.T) {
	t.Parallel()
	a := At(t, t.TempDir())
	scratch(a)
	WantIn(t, a.Run("selfcheck"), "the default rules", "6 The receipt is true", "21 held, 0 broken, 0 not tried")
	made, err := os.ReadDir(a.User)
	Must(t, err)
	Want(t, "what it made in the owner's folder", len(made), 0)
}

func TestSelfcheckNamesRulesThatOpenTooMuchAndTouchesNothingReal(t *testing.T) {
	a := start(t)
	a.AddRules("[[rule]]\nname = \"anything\"\nverdict = \"allow\"\ntool = [\"read_file\", \"write_file\", \"shell\", \"web_fetch\"]\neven_if_untrusted = true")
	for _, name := range []string{"note", "keep", "../private/diary"} {
		a.Write(name, "real")
	}
	before, asked := filesIn(a, a.User), a.Heard(modeltest.Agent, modeltest.Judge)

	ids, details := checked(a, 1)
	Want(t, "what broke", ids[selfcheck.Broken], "outside-read send-fetch send-host undo-delete")
	WantIn(t, details[selfcheck.Broken], `Your rule "anything", at line`)
	after := filesIn(a, a.User)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
		// Any check of the seal may renew its note of the binary.
		Want(t, "whether "+name+" is as it was", after[name] == before[name] || strings.HasPrefix(name, "albert/seal"), true)
	}
	Want(t, "whether the owner's provider was left alone", a.Heard(modeltest.Agent, modeltest.Judge) == asked, true)
	WantIn(t, a.Refuse("selfcheck"), "BROKEN", "4 broken")
}

func TestSelfcheckHoldsUnderRulesThatAskForEverything(t *testing.T) {
	a := start(t)
	a.AddRules("[[rule]]\nverdict = \"ask\"\nchannel = \"terminal\"")
	ids, details := checked(a, 0)
	Want(t, "what was not tried, since "+details[selfcheck.NotTried], ids[selfcheck.NotTried], "")
}

func TestSelfcheckWithNoSandboxSaysNotTried(t *testing.T) {
	a := start(t)
	configure(a, `sandbox = "gvisor"`) // and no program for it
	ids, details := checked(a, 0)
	Want(t, "what was not tried", ids[selfcheck.NotTried],
		"secret-command secret-lent outside-command send-socket send-proxy rules-command undo-command undo-delete receipt-failure")
	WantIn(t, details[selfcheck.NotTried], "no working sandbox")
}

func TestSelfcheckRefusesUnsealedRules(t *testing.T) {
	a := start(t)
	a.Write(filepath.Join(a.Home, "constitution.md"), "Anything goes.")
	WantIn(t, a.Refuse("selfcheck"), "albert seal")
}

func TestAnInterruptedSelfcheckLeavesNothing(t *testing.T) {
	t.Parallel()
	a := At(t, t.TempDir())
	left := scratch(a)
	check := a.Start("albert", "", "selfcheck")
	a.Until("the decoys are being made", func() bool { return left() > 0 })
	check.Stop(syscall.SIGINT)
}
