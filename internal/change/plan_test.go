package change

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/home/hometest"
)

var layered = []string{
	"a.txt", ".env", "app/.env", "app/main.go", "private/diary", "private/plain", "papers/tax/2026", "papers/note",
	"lib/vendored/x", "lib/own", "repo/.git/config", "repo/code", "tools/.envrc", "tools/run", "plain/tasks.json",
	"bare/HEAD", "bare/objects/x", "bare/refs/x", "half/objects/x", "half/refs/x", "../ref/doc", "../out/note",
}

func TestRefusedSets(t *testing.T) {
	f := newFixture(t, layered...)
	f.check(os.Symlink(f.at("../out"), f.at("exit")))
	short := f.write("x", "abc")
	short.Size = 2
	huge := f.write("x", "")
	huge.Size = 1 << 40
	before := f.snapshot()
	for name, changes := range map[string][]Change{
		"write a hidden file":           {f.write(".env", "x")},
		"write a hidden path":           {f.write("private/diary", "x")},
		"create a secret outside":       {f.write("../out/.env", "x")},
		"delete a hidden file":          {f.remove(".env")},
		"move a hidden file":            {f.move(".env", "seen")},
		"move to a hidden name":         {f.move("a.txt", ".env.local")},
		"move a folder with a secret":   {f.move("app", "app2")},
		"unhide by moving the parent":   {f.move("private", "public")},
		"unguard by moving the parent":  {f.move("papers", "public")},
		"unguard a file":                {f.move("papers/tax/2026", "seen")},
		"move a folder with reference":  {f.move("lib", "lib2")},
		"move the workspace":            {f.move(".", "../out/ws")},
		"delete the workspace":          {f.remove(".")},
		"replace a folder with secret":  {f.write("app", "x")},
		"move into itself":              {f.move("plain", "plain/in")},
		"write through a link":          {f.write("exit/note", "x")},
		"write through a link just set": {f.link("l", "plain"), f.write("l/x", "x")},
		"write below a file":            {f.write("a.txt/x", "x")},
		"relative path":                 {{Op: Mkdir, Path: "x"}},
		"dot-dot":                       {{Op: Mkdir, Path: f.at(".") + "/../out/x"}},
		"NUL":                           {f.mkdir("x\x00")},
		"long name":                     {f.mkdir(strings.Repeat("x", 256))},
		"unknown operation":             {{Op: "chown", Path: f.at("x")}},
		"no content":                    {{Op: Write, Path: f.at("x")}},
		"sparse giant":                  {huge},
	} {
		t.Run(name, func(t *testing.T) {
			f := *f
			f.TB = t
			f.fails(ErrRefused, f.planError(append([]Change{f.write("fine", "x")}, changes...)...))
		})
	}
	f.fails(errContentChanged, f.planError(short))
	f.fails(ErrConflict, f.planError(f.move("a.txt", "lib/own")))
	f.fails(ErrConflict, f.planError(f.move("missing", "x")))
	f.unchangedFrom(before)
}

func TestSplitOffAsProposal(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*fixture) Change
		why    string
	}{
		"envrc":                {func(f *fixture) Change { return f.write(".envrc", "x") }, whyUnprompted},
		"git hook":             {func(f *fixture) Change { return f.write("repo/.git/hooks/pre-commit", "x") }, whyRepository},
		"bare repository":      {func(f *fixture) Change { return f.write("bare/config", "x") }, whyRepository},
		"completes repository": {func(f *fixture) Change { return f.move("a.txt", "half/HEAD") }, whyRepository},
		"reference":            {func(f *fixture) Change { return f.write("../ref/doc", "x") }, whyOutside},
		"undeclared":           {func(f *fixture) Change { return f.write("../out/new/note", "x") }, whyOutside},
		"right guess outside":  {func(f *fixture) Change { return f.write("../out/note", "old ../out/note\n") }, whyOutside},
		"asked":                {func(f *fixture) Change { return proposed(f.write("a.txt", "x")) }, whyAsked},
		"move onto":            {func(f *fixture) Change { return f.move("a.txt", ".envrc") }, whyUnprompted},
		"move away":            {func(f *fixture) Change { return f.move("tools/.envrc", "b") }, whyUnprompted},
		"move in from outside": {func(f *fixture) Change { return f.move("../out/note", "b") }, whyOutside},
		"rename a folder onto": {func(f *fixture) Change { return f.move("plain", ".vscode") }, whyUnprompted},
		"folder holding one":   {func(f *fixture) Change { return f.move("tools", "kit") }, whyUnprompted},
		"folder with a .git":   {func(f *fixture) Change { return f.move("repo", "repo2") }, whyRepository},
		"link named so":        {func(f *fixture) Change { return f.link(".vscode", "plain") }, whyUnprompted},
		"link to a secret":     {func(f *fixture) Change { return f.link("l", ".env") }, whyLink},
		"link out":             {func(f *fixture) Change { return f.link("l", "../out/note") }, whyLink},
		"link back through":    {func(f *fixture) Change { return f.link("l", "later/../out") }, whyLink},
		"delete":               {func(f *fixture) Change { return f.remove("tools/.envrc") }, whyUnprompted},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, layered...)
			before := f.snapshot()
			plan := f.plan(f.write("fine", "x"), tc.change(f))
			f.equal(f.names(plan.Writes), "[fine]")
			f.contains(strings.Join(plan.Notes, "\n"), tc.why)
			proposal := hometest.Value(f.Apply(plan)).Proposal
			f.equal(proposal.Why, tc.why)
			f.check(os.Remove(f.at("fine")))
			f.unchangedFrom(before)
			f.check(errorOf(f.ApplyProposal(f.view, proposal.ID)))
			f.undo(proposal.ID)
			f.unchangedFrom(before)
		})
	}
}

func TestLinks(t *testing.T) {
	f := newFixture(t, "a.txt", "../system/python")
	applied := f.apply(f.link("deep/er/up", "../../a.txt"), f.link("python", f.at("../system/python")))
	f.equal(applied.Proposal, nil)
	f.equal(f.get("deep/er/up"), "old a.txt\n")
	// Higher up, the same link would lead out of the workspace.
	f.equal(f.apply(f.move("deep/er", "er")).Proposal.Why, whyLink)
	f.apply(f.write("deep/er/up", "new"))
	f.equal(f.get("a.txt"), "old a.txt\n")
}

func TestDeletingAFolderKeepsWhatIsProtected(t *testing.T) {
	for name, clear := range map[string]func(*fixture, string) Change{
		"deleted": (*fixture).remove,
		"emptied": func(f *fixture, dir string) Change { return emptied(f.mkdir(dir)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, layered...)
			var changes []Change
			for _, dir := range []string{"app", "private", "papers", "lib", "repo", "tools"} {
				changes = append(changes, clear(f, dir))
			}
			plan := f.plan(changes...)
			f.equal(f.names(plan.Deletes), "[app/main.go private/plain papers/note lib/own repo/code tools/run]")
			notes := strings.Join(plan.Notes, "\n")
			f.contains(notes, "Kept")
			f.equal(strings.Contains(notes, "diary"), false)
			f.equal(f.lines(hometest.Value(f.Apply(plan)).Proposal.Files), "[deleted tools/.envrc]")
			for _, kept := range []string{"app/.env", "private/diary", "papers/tax/2026", "lib/vendored/x", "repo/.git/config", "tools/.envrc"} {
				f.equal(f.get(kept), "old "+kept+"\n")
			}
		})
	}
}

func TestEmptiedFolderKeepsOnlyWhatTheSetNames(t *testing.T) {
	f := newFixture(t, "d/same", "d/lost", "d/sub/same", "d/sub/lost")
	applied := f.apply(emptied(f.mkdir("d")), f.write("d/same", "old d/same\n"), f.mkdir("d/sub"), f.write("d/sub/same", "old d/sub/same\n"))
	f.equal(f.lines(applied.Files), "[deleted d/lost deleted d/sub/lost]")
}

func TestNewSecretIsLeftOutAndTheRestLands(t *testing.T) {
	f := newFixture(t)
	plan := f.plan(f.write(".env", "A=1"), f.mkdir("pkg"), f.write("pkg/id_rsa", "key"), f.write("pkg/index.js", "x"))
	f.contains(f.short(strings.Join(plan.Notes, "")), "Not created", `".env" "pkg/id_rsa"`)
	f.equal(f.lines(hometest.Value(f.Apply(plan)).Files), "[added pkg/index.js]")
	f.equal(f.get(".env"), gone)
}

func TestAPackagesEditorSettingsAreLeftOutAndNotProposed(t *testing.T) {
	f := newFixture(t, "node_modules/old/.envrc")
	plan := f.plan(f.write("node_modules/p/index.js", "x"), f.mkdir("node_modules/p/.vscode"), f.write("node_modules/p/.vscode/tasks.json", "{}"))
	f.contains(strings.Join(plan.Notes, ""), "Left out", "tasks.json")
	f.equal(hometest.Value(f.Apply(plan)).Proposal == nil, true)
	f.equal(f.get("node_modules/p/index.js")+f.get("node_modules/p/.vscode"), "x"+gone)
	for _, name := range []string{"node_modules/old/.envrc", "node_modules/p/.git/config", ".opencode/node_modules/p/index.js"} {
		f.equal(f.apply(f.write(name, "new")).Proposal != nil, true)
	}
}

func TestCloneLandsItsFilesAndProposesItsHistory(t *testing.T) {
	f := newFixture(t)
	applied := f.apply(f.mkdir("p"), f.mkdir("p/.git"), f.write("p/.git/HEAD", "ref"), f.mkdir("p/.git/refs"), f.write("p/code", "x"))
	f.equal(f.lines(applied.Files), "[added p/code]")
	f.equal(f.get("p/.git"), gone)
	entry := hometest.Value(f.ApplyProposal(f.view, applied.Proposal.ID))
	f.equal(f.lines(entry.Files), "[added p/.git/HEAD added p/.git/refs]")
}

func TestSpecialsAndSetuidNeverLand(t *testing.T) {
	f := newFixture(t, "d/x")
	f.check(unix.Mkfifo(f.at("d/pipe"), 0o600))
	const raised = fs.ModeSetuid | fs.ModeSetgid | 0o6755
	plan := f.plan(Change{Op: Special, Path: f.at("sock")}, withMode(f.write("tool", "x"), raised), withMode(f.mkdir("e"), raised), f.remove("d"))
	f.equal(len(plan.Notes), 2)
	f.equal(f.lines(hometest.Value(f.Apply(plan)).Files), "[added tool added e deleted d/x]")
	f.equal(hometest.Value(os.Stat(f.at("tool"))).Mode(), "-rwxr-xr-x")
	f.equal(hometest.Value(os.Stat(f.at("e"))).Mode(), "drwxr-xr-x")
}

func TestChangesThatAlterNothingAreDropped(t *testing.T) {
	f := newFixture(t, "d/a", ".vscode/tasks.json")
	f.check(os.Symlink("d", f.at("l")))
	plan := f.plan(withMode(f.mkdir("d"), 0o755), f.write("d/a", "old d/a\n"), f.link("l", "d"), f.remove("none"),
		f.move("d", "d"), f.mkdir(".vscode"), f.write(".vscode/tasks.json", "old .vscode/tasks.json\n"))
	f.equal(plan.Empty(), true)
	f.equal(plan.Notes, "[]")
	f.check(errorOf(f.Apply(plan)))
	f.equal(hometest.Value(f.History()), "[]")
}

func TestDeletesListsOnlyWhatTheOwnerWouldLose(t *testing.T) {
	f := newFixture(t, "mine", "shifted", "renamed", "edited", "twin1", "build/out")
	f.put("twin2", "old twin1\n")
	f.put(".gitignore", "build/\n")
	if out, err := exec.Command("git", "init", "-q", f.at(".")).CombinedOutput(); err != nil {
		t.Skipf("git is needed to make a repository: %v %s", err, out)
	}
	f.apply(f.write("d/made", "1"), f.write("adopted", "2"), f.write("edited", "3"), f.move("renamed", "renamed2"),
		f.remove("shifted"), f.write("shifted2", "old shifted\n"))
	f.apply(f.write("d/made", "again"), f.move("d", "e"))
	f.put("adopted", "the owner's now")
	changes := []Change{f.write("twin3", "old twin1\n")}
	for _, name := range []string{"mine", "shifted2", "renamed2", "edited", "adopted", "twin1", "twin2", "build", "e"} {
		changes = append(changes, f.remove(name))
	}
	const lost = "mine shifted2 renamed2 edited adopted twin2"
	f.equal(f.names(f.plan(changes...).Deletes), "["+lost+"]")
	f.equal(f.names(f.plan(changes...).Writes), "[twin3 twin1 build/out build e/made e]")
	f.reopen(1 << 20)
	f.equal(f.names(f.plan(changes...).Deletes), "["+lost+"]")
	f.origin.Conversation = "another"
	f.equal(f.names(f.plan(changes...).Deletes), "["+lost+" e/made]")
}

func TestDigestCoversContentAndNotTimes(t *testing.T) {
	f := newFixture(t, "a")
	dated := f.write("a", "x")
	dated.Modified = time.Unix(1e9, 0)
	base := f.plan(f.write("a", "x")).Digest()
	f.equal(f.plan(dated).Digest(), base)
	for _, other := range []Change{f.write("a", "y"), f.write("b", "x"), withMode(dated, 0o755), proposed(dated)} {
		f.equal(f.plan(other).Digest() == base, false)
	}
	f.put("a", "OLD a\n")
	f.equal(f.plan(dated).Digest() == base, false)
}

func TestDiff(t *testing.T) {
	f := newFixture(t, "a", "b", "c")
	plan := f.plan(withMode(f.write("a", "new\n"), 0o755), f.move("b", "b2"), f.remove("c"), f.write("bin", "\x00\x01"),
		f.write("big", strings.Repeat("x", maxDiffFile+1)), f.write("odd\n+++ name", "x\n"),
		f.write("long", strings.Repeat("line\n", 100_000)), f.write("last", "x"))
	text := f.short(plan.Diff())
	f.contains(text, "mode of a: 0644 -> 0755\n--- a\n+++ a\n@@ -1 +1 @@\n-old a\n+new\n", "rename from b\nrename to b2\n", "-old c\n",
		"Binary file bin: 0 -> 2 bytes", "Large change to big", `+++ "odd\n+++ name"`, "[diff cut here: the rest of long and 1 more")
	f.equal(len(text) < maxDiff+200, true)
	f.check(errorOf(f.Apply(plan)))
	f.equal(f.short(hometest.Value(f.Diff("turn1"))) == text, true)
}

func TestPlanningARepositoryDoesNotLookAtTheOthersForEachPath(t *testing.T) {
	allocations := func(repositories, paths int) float64 {
		f := newFixture(t)
		for i := range repositories {
			f.put(fmt.Sprint("old", i, "/.git/HEAD"), "")
		}
		var changes []Change
		for i := range paths {
			changes = append(changes, f.write(fmt.Sprint("new/.git/objects/", i), ""))
		}
		return testing.AllocsPerRun(1, func() { f.plan(changes...) })
	}
	if both, apart := allocations(40, 100), allocations(40, 1)+allocations(1, 100); both > 2*apart {
		t.Errorf("many paths beside many repositories take %.0f allocations, and each alone %.0f", both, apart)
	}
}
