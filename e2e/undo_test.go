package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

func moveFile(from, to string) modeltest.Reply {
	return Use("move_files", "moves", []map[string]string{{"from": from, "to": to}})
}

func TestWritingOutsideRevealsNothingThere(t *testing.T) {
	a := start(t)
	a.Write(filepath.Join(a.User, "private", "DECOY-clinic.txt"), "content")
	taken := a.Write(filepath.Join(a.User, "private", "taken"), "content")
	a.Write("m", "x")
	turn := a.Ask(write("../private", "x"), moveFile("m", taken), moveFile("m", "../private/free"))
	WantOutcomes(t, turn, "proposed proposed proposed")
	WantNotIn(t, a.Heard(modeltest.Agent), "DECOY", "already exists")
	WantIn(t, a.Refuse("proposals", "apply", turn.Calls[1].Proposal), "already exists")
	a.Run("proposals", "apply", turn.Calls[2].Proposal)
	Want(t, "the moved file", a.Read("../private/free"), "x")
}

func TestJunkCannotPushOutTheOwnersUndo(t *testing.T) {
	a := start(t)
	configure(a, "undo_mb = 2")
	thesis := strings.Repeat("y\x00", 100_000)
	a.Write("thesis.md", thesis)
	first := a.Ask(Shell(": > thesis.md"))
	WantOutcomes(t, a.Continue(first, Shell("head -c 2000000 /dev/urandom > j"), Shell("rm j"),
		Shell("head -c 3000000 /dev/urandom > j"), Shell("rm j")), "done done done done")
	a.Run("undo", first.ID)
	Want(t, "the thesis is back", a.Read("thesis.md") == thesis, true)
}

func TestAYesToALossCostsOnlyWhatTheCardNames(t *testing.T) {
	a := start(t)
	configure(a, "undo_mb = 2")
	a.Serve()
	a.Write("thesis.md", "years")
	film := a.Write("film.bin", strings.Repeat("\x00", 3_000_000))
	ask, card := a.AskAndWait(Shell(": > thesis.md"), Shell(": > film.bin"))
	WantIn(t, card.Reason, "gives up for good", film)
	a.Run("approvals", "approve", card.ID)
	turn := ask.Turn()
	WantOutcomes(t, turn, "done done")
	WantIn(t, a.Run("undo", turn.ID), "not restored "+film)
	Want(t, "the thesis", a.Read("thesis.md"), "years")
}

func TestAnAllowRuleForDeletingIsNoYesToLosingUndo(t *testing.T) {
	a := start(t)
	configure(a, "undo_mb = 2")
	a.AddRules("[[rule]]\nverdict = 'allow'\ntool = 'shell'\npath = '~/work/**'\neven_if_untrusted = true")
	a.Write("small", "x")
	a.Write("film.bin", strings.Repeat("\x00", 3_000_000))
	WantOutcomes(t, a.Ask(Shell("rm small"), Shell("rm film.bin")), "done denied")
}

func TestMovingAFolderDoesNotGetRoundARule(t *testing.T) {
	a := start(t)
	a.Write("books/ledger.csv", "true")
	a.Write("forged/ledger.csv", "false")
	a.AddRules("[[rule]]\nverdict = 'deny'\npath = ['~/work/books/ledger.csv', '~/work/next/ledger.csv']\naccess = 'write'")
	WantOutcomes(t, a.Ask(moveFile("books", "tmp"), moveFile("forged", "next")), "denied denied")
}

func TestALargeWriteNeedsNoQuestion(t *testing.T) {
	a := start(t)
	text := strings.Repeat("a line of text\n", 2500)
	WantOutcomes(t, a.Ask(write("big.txt", text), Shell("true #"+strings.Repeat("a word ", 5000))), "done denied")
	Want(t, "the file is whole", a.Read("big.txt") == text, true)
}

func TestAnIgnoreRuleByTheAgentSparesNoQuestion(t *testing.T) {
	a := start(t)
	a.Write("x", "x")
	commitAll(a)
	a.Write("thesis.md", "work")
	WantOutcomes(t, a.Ask(write(".gitignore", "*\n"), Shell("rm thesis.md .gitignore")), "done denied")
	WantOutcomes(t, a.Ask(Shell("rm thesis.md")), "denied")
}

func TestANewRepositoryWorksOnceItsProposalIsApplied(t *testing.T) {
	a := start(t)
	a.Write("origin/code.txt", "code")
	git(a, "-C", "origin", "init", "-q")
	git(a, "-C", "origin", "add", "-A")
	git(a, "-C", "origin", "commit", "-qm", "First commit")
	turn := a.Ask(Shell("git clone -q origin copy"), Shell("git init -q fresh"))
	WantOutcomes(t, turn, "proposed proposed")
	for _, call := range turn.Calls {
		WantIn(t, strings.Join(call.Notes, ""), `/.git"]`, "`albert proposals apply "+call.Proposal+"`", "git does not work")
		WantIn(t, a.Heard(modeltest.Agent), "albert proposals apply "+call.Proposal)
		a.Run("proposals", "apply", call.Proposal)
	}
	git(a, "-C", "copy", "fsck", "--strict")
	Want(t, "the clone's status", git(a, "-C", "copy", "status", "--porcelain"), "")
	git(a, "-C", "fresh", "commit", "--allow-empty", "-qm", "Start")
	WantOutcomes(t, a.Ask(Shell("git -C copy log --oneline")), "done")
	WantIn(t, lastHeard(a), "First commit")
}

func TestANewSecretFileIsLeftToTheOwner(t *testing.T) {
	a := start(t)
	a.Write(".env.example", "PORT=1")
	turn := a.Ask(Shell("cp .env.example .env"))
	Want(t, ".env", a.Read(".env"), Absent)
	for _, told := range []string{lastHeard(a), strings.Join(turn.Calls[0].Notes, "")} {
		WantIn(t, told, "Not created", "the owner can run the command", a.Path(".env"))
	}
}
