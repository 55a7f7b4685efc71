package change

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"albert/internal/home/hometest"
)

func newRepository(t *testing.T, ignored string, files ...string) *fixture {
	f := newFixture(t, files...)
	f.put(".gitignore", ignored)
	f.git("init", "-q")
	return f
}

func (f *fixture) git(arguments ...string) {
	f.Helper()
	if out, err := exec.Command("git", append([]string{"-C", f.at(".")}, arguments...)...).CombinedOutput(); err != nil {
		f.Fatalf("git %q: %v %s", arguments, err, out)
	}
}

func TestTheAgentCannotMakeTheOwnersFileLookIgnored(t *testing.T) {
	for name, tc := range map[string]struct {
		trick func(*fixture) []Change
		at    string
	}{
		"new rule":      {func(f *fixture) []Change { return set(f.write(".gitignore", "*\n")) }, "docs/thesis"},
		"nested rule":   {func(f *fixture) []Change { return set(f.write("docs/.gitignore", "*\n")) }, "docs/thesis"},
		"moved rule":    {func(f *fixture) []Change { return set(f.move("cache/.gitignore", "docs/.gitignore")) }, "docs/thesis"},
		"lost negation": {func(f *fixture) []Change { return set(f.remove("lab/.gitignore")) }, "lab/run.log"},
		"moved file":    {func(f *fixture) []Change { return set(f.move("docs/thesis", "build/x")) }, "build/x"},
		"moved folder":  {func(f *fixture) []Change { return set(f.move("docs", "build/x")) }, "build/x/thesis"},
		"shell's mv": {func(f *fixture) []Change {
			return set(f.remove("docs/thesis"), f.write("build/x", "old docs/thesis\n"))
		}, "build/x"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t, "build/\n*.log\n", "docs/thesis", "lab/run.log", "build/out")
			f.put("cache/.gitignore", "*\n")
			f.put("lab/.gitignore", "!run.log\n")
			f.apply(tc.trick(f)...)
			for range 2 {
				f.equal(f.names(f.plan(f.remove(tc.at), f.remove("build/out")).Deletes), []string{tc.at})
				f.reopen(1 << 30)
				f.origin = Origin{"another", "turn2"}
			}
		})
	}
}

func TestWhatTheAgentMadeAndIgnoredGoesWithoutAQuestion(t *testing.T) {
	f := newRepository(t, "build/\n", "build/out")
	f.apply(f.write(".gitignore", "build/\nmodules/\n"), f.write("modules/a", "x"))
	f.origin = Origin{"another", "turn2"}
	f.equal(f.plan(f.remove("modules"), f.remove("build")).Deletes, "[]")
}

func TestAMoveWritesAllThatItCarries(t *testing.T) {
	f := newFixture(t, "books/ledger")
	f.equal(f.names(f.plan(f.move("books", "tmp")).Writes), "[books tmp books/ledger tmp/ledger]")
}

func TestHooksAreHeldWhateverTheirNames(t *testing.T) {
	f := newRepository(t, "", "scripts/hooks/pre-commit", "scripts/build", "tools/check", "tools/other", "evil/hooks/pre-push")
	f.git("config", "core.hooksPath", "scripts/hooks")
	f.git("config", "include.path", "../team.conf")
	f.put("team.conf", "[Core] HooksPath = \"later on/hooks\" # a comment\r\n\thooksPath = .\n")
	f.check(os.MkdirAll(f.at(".git/hooks"), 0o755))
	f.check(os.Symlink("../../hop", f.at(".git/hooks/pre-push")))
	f.check(os.Symlink("tools/check", f.at("hop")))
	for _, c := range set(f.write("scripts/hooks/pre-commit", "x"), f.write("scripts/hooks/post-merge", "x"), f.write("team.conf", "x"),
		f.write("tools/check", "x"), f.link("hop", "tools/other"), f.write("pre-commit", "x"), f.move("scripts", "away"),
		f.link("later on", "evil"), f.move("evil", "later on")) {
		plan := f.plan(c)
		f.equal(plan.Writes, "[]")
		f.equal(plan.why, whyUnprompted)
	}
	f.equal(f.apply(f.write("scripts/build", "x"), f.write("tools/other", "x"), f.write("readme", "x")).Proposal, nil)
}

func TestTheAgentLearnsNothingOfAFolderThatItMayNotRead(t *testing.T) {
	for name, change := range map[string]func(*fixture) Change{
		"write":     func(f *fixture) Change { return f.write("../out/x", "old ../out/x\n") },
		"below":     func(f *fixture) Change { return f.write("../out/x/config", "y") },
		"exchange":  func(f *fixture) Change { return proposed(f.write("../out/x", "y")) },
		"delete":    func(f *fixture) Change { return f.remove("../out/x") },
		"move onto": func(f *fixture) Change { return f.move("a", "../out/x") },
		"move from": func(f *fixture) Change { return f.move("../out/x", "b") },
	} {
		t.Run(name, func(t *testing.T) {
			heard := map[string]bool{}
			for _, there := range [][]string{nil, {"../out/x"}, {"../out/x/DECOY", "../out/x/HEAD", "../out/x/commondir"}} {
				f := newFixture(t, append(there, "a")...)
				plan := f.plan(change(f))
				proposal := hometest.Value(f.Apply(plan)).Proposal
				f.reopen(1 << 30)
				same := strings.NewReplacer(f.top, "", proposal.ID, "")
				heard[same.Replace(strings.Join(plan.Notes, ""))] = true
				f.equal(strings.Contains(hometest.Value(f.ProposalDiff(proposal.ID)), "DECOY"), false)
				f.equal(total(f.proposals), plan.charge)
				if !proposal.Appliable {
					f.contains(hometest.Value(f.ProposalDiff(proposal.ID)), "cannot be applied", proposal.Why)
					f.fails(ErrRefused, errorOf(f.ApplyProposal(f.view, proposal.ID)))
				}
			}
			if len(heard) != 1 {
				t.Errorf("the notes depend on the disk: %v", heard)
			}
		})
	}
}
