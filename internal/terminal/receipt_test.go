package terminal

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"albert/api"
)

func TestReceipt(t *testing.T) {
	turn := api.Turn{
		ID: "t1", Report: "One call was *denied*.", Notices: []string{"The history was compacted."},
		Tokens: api.Tokens{Input: 1234567, Cached: 1000, Output: 12},
		Calls: []api.Call{
			{Tool: "move_files", Summary: "3 files", Outcome: api.Done, Verdict: "allow", Rule: "tier-2", Changed: 3,
				Files: []api.File{{Path: "/w/b", From: "/w/a", Kind: "moved"}}, Notes: []string{"a socket was left out"}},
			{Tool: "read_file", Summary: "/w/.env", Outcome: api.Denied, Verdict: "deny", Rule: "hidden", Reason: "it is hidden", Remedy: "move it"},
			{Tool: "shell", Summary: "make", Outcome: api.Failed, Verdict: "ask", Approved: true, Late: true, Reason: "exit status 2"},
			{Tool: "write_file", Summary: "/w/.envrc", Outcome: api.Proposed, Verdict: "allow", Proposal: "p1"},
		},
	}
	const want = `Receipt
  done     [allow] move_files 3 files
    moved /w/a → /w/b
    and 2 more
    note: a socket was left out
  denied   [deny] read_file /w/.env
    reason: it is hidden
    rule: hidden
    remedy: move it
  failed   [you approved; late, from an earlier turn] shell make
    reason: exit status 2
  proposed [allow] write_file /w/.envrc
    proposal: albert proposals show p1
Report, by the reporter model
┆ One call was denied.
Notice: The history was compacted.
Tokens: 1,234,567 fresh, 1,000 cached, 12 output
Undo: albert undo t1
`
	if got := textOf(receipt(turn, 80)) + textOf(footer(turn, 80)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestUndoSaysWhatItDid(t *testing.T) {
	var out strings.Builder
	NewScreen(&out).Undone(api.Change{Groups: []api.FileGroup{
		{Kind: "not restored", Path: "/w/big", Count: 1},
		{Kind: "added", Path: "/w/.venv", Count: 1490}, {Kind: "deleted", Path: "/w/a", Count: 1},
		{Kind: "changed", Path: "/w/b", Count: 1}, {Kind: "moved", From: "/w/old", Path: "/w/new", Count: 1},
	}})
	if want := "  not restored /w/big\n  removed 1,490 files in /w/.venv\n  restored /w/a\n  reverted /w/b\n  moved back /w/new → /w/old\n"; out.String() != want {
		t.Errorf("got\n%s", &out)
	}
}

func TestAGroupOfMovesSaysWhichWayItWent(t *testing.T) {
	var out strings.Builder
	change := api.Change{Groups: []api.FileGroup{{Kind: "moved", Path: "/w/new", Count: 25}}}
	NewScreen(&out).Changed(change)
	NewScreen(&out).Undone(change)
	if want := "  moved 25 files into /w/new\n  moved back 25 files from /w/new\n"; out.String() != want {
		t.Errorf("got\n%s", &out)
	}
}

func TestNoTextAddsALineToAReceipt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		text, limit := hostile(random), 20+random.IntN(70)
		call := api.Call{Tool: text, Summary: text, Outcome: api.Denied, Reason: text, Rule: text, Remedy: text,
			Notes: []string{text}, Files: []api.File{{Path: text, From: text, Kind: "moved"}}}
		lines := receipt(api.Turn{Calls: []api.Call{call}}, limit)
		checkSafe(t, text, lines[1:2], limit, "  denied")
		checkSafe(t, text, lines[2:], limit, "    ")
	}
}

func TestCard(t *testing.T) {
	approval := api.Approval{
		ID: "a1", Tool: "shell", Tier: 2, Rule: "deletes-files", Reason: "it deletes your files", Labels: []string{"private"},
		Arguments: json.RawMessage(`{"timeout_seconds":5,"command":"rm -r notes/of/the/last/ten/years/and/more\nls\u202e"}`),
		Deletes:   []string{"/w/notes"}, Flags: []string{"hidden characters"}, Diff: "@@ -1 +0,0 @@\n-kept\n",
	}
	const want = `╔ Approval a1: shell
║ · command:
║ │ rm -r notes/of/the/last/ten/years/an
║ │↪d/more
║ │ ls‹U+202E›
║ · timeout_seconds:
║ │ 5
║ · the change:
║ │ @@ -1 +0,0 @@
║ │ -kept
║
║ deletes  /w/notes
║ WARNING  hidden characters
║ tool     shell, tier 2
║ why ask  it deletes your files
║ rule     deletes-files
║ labels   private
╚═
`
	if got := textOf(card(approval, 40)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNoTextLeavesACard(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		text, limit := hostile(random), 30+random.IntN(60)
		arguments, _ := json.Marshal(map[string]any{text: text, "list": []string{text}})
		lines := card(api.Approval{Tool: "shell", Arguments: arguments, Diff: text, Reason: text, Reads: []string{text}}, limit)
		lines = slices.DeleteFunc(lines[1:len(lines)-1], func(l line) bool { return l.width() == 1 })
		checkSafe(t, text, lines, limit, "║ │", "║ ·", "║   ", "║ reads", "║ tool", "║ why ask")
	}
}

func TestDiffKeepsItsTabsAndNoEscape(t *testing.T) {
	var out strings.Builder
	NewScreen(&out).Diff("+\ta\x1b[2J\n")
	if want := "+\ta‹U+001B›[2J\n"; out.String() != want {
		t.Errorf("got %q", &out)
	}
}

func TestAKeyStaysBesideItsMeaning(t *testing.T) {
	_, question := choices(api.Approval{Kind: api.OutboxCard, Grantable: true, Always: "a rule"}, false)
	for limit := 50; limit < 120; limit++ {
		got := textOf(wrapKeys(question, limit))
		if !strings.Contains(got, "[a] yes, and draft a rule") || !strings.Contains(got, "[g] yes, for an hour in this conversation") {
			t.Errorf("at %d columns:\n%s", limit, got)
		}
	}
}
