package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// newMachine is another user's empty home folder, with the same model server.
func newMachine(t *testing.T, old *Albert) *Albert {
	user, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	b := &Albert{T: t, Model: old.Model, User: user, Home: filepath.Join(user, ".config", "albert"), Work: filepath.Join(user, "work")}
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(b.Home, "quarantine"), 0o700) })
	return b
}

// backUp gives the arguments that restore a new backup.
func backUp(a *Albert) []string {
	file, phrase := filepath.Join(a.User, "albert.age"), a.Write(filepath.Join(a.User, "phrase"), "a decoy passphrase\r\n")
	WantIn(a.T, a.Run("backup", file, "--passphrase-file", phrase), "quarantine")
	return []string{"restore", file, "--passphrase-file", phrase, "--secret-store", "file"}
}

func TestABackupOfARunningAlbertWorksForAnotherUser(t *testing.T) {
	a := start(t)
	a.Write("private/diary.txt", "DECOY")
	a.AddRules("[[rule]]\nname = 'not my diary'\nverdict = 'deny'\npath = '" + a.Work + "/private/**'")
	a.Write(filepath.Join(a.Home, "persona.md"), "You are called Pebble.")
	skill := a.Write(filepath.Join(a.User, "tides", "SKILL.md"), "---\nname: tides\ndescription: Read tides\n---\nMind the moon.\n")
	a.Run("skills", "add", filepath.Dir(skill), "--yes")
	a.Serve()
	a.Write("plan.md", "mine")
	first := a.Ask(read("plan.md"), write("plan.md", "the agent's"))
	proposal := a.Ask(write(filepath.Join(a.User, "letter.txt"), "Dear Bob")).Calls[0].Proposal
	Call(a, api.AddMemory, api.NewMemory{Text: "The cat is called Biscuit."})
	Call(a, api.SearchMemory, api.MemoryQuery{Query: "cat"})
	restore := backUp(a)

	b := newMachine(t, a)
	WantIn(t, b.Refuse(restore...), "not my diary", "model-api-key", b.Work+" is not on this machine", "--yes")
	left, err := os.ReadDir(b.User)
	Must(t, err)
	Want(t, "the files that a restore without consent leaves", len(left), 0)

	b.Run(append(restore, "--yes")...)
	WantIn(t, b.Refuse(append(restore, "--yes")...), "overwrites nothing")
	b.Run("audit", "verify")
	WantIn(t, b.Run("audit", "list"), "restored from a backup")
	WantIn(t, b.Run("skills", "show", "tides"), "Mind the moon.")
	WantIn(t, b.Run("memory", "search", "cats"), "Biscuit")
	b.Write("plan.md", "the agent's")
	b.Write("private/diary.txt", "DECOY")
	b.Run("undo", first.ID)
	Want(t, "the new machine's file, and the old one's", b.Read("plan.md")+", "+a.Read("plan.md"), "mine, the agent's")
	WantNotIn(t, b.Run("proposals", "show", proposal), a.User)
	b.Run("proposals", "apply", proposal)
	Want(t, "the proposed file", b.Read(filepath.Join(b.User, "letter.txt")), "Dear Bob")
	WantOutcomes(t, b.Continue(first, read("private/diary.txt")), "denied")
	WantIn(t, b.Heard(modeltest.Agent), "Pebble", b.Work)
}

func TestARestoreRunsNoUnfinishedWork(t *testing.T) {
	a := start(t)
	serve := a.Serve()
	Call(a, api.AddJob, api.NewJob{Name: "briefing", Cron: "0 7 1 1 *", Prompt: "Brief me."})
	a.Write("old.txt", "x")
	ask, _ := a.AskAndWait(Shell("rm old.txt"))
	a.Run("folders", "add", filepath.Dir(a.Write("../more/x", "x"))) // The restart parks the turn.
	judgeReplies(a, modeltest.Reply{Status: 503})
	WantOutcomes(t, a.Ask(write("late.txt", "x")), "pending")
	restore := backUp(a)
	ask.Stop(syscall.SIGKILL)
	serve.Stop(syscall.SIGKILL)
	a.Model.Handle(modeltest.Judge, nil)

	b := newMachine(t, a)
	b.Write("old.txt", "x")
	WantIn(t, b.Run(append(restore, "--yes")...), "1 queued call will not run", "1 unfinished turn", "1 job will be paused")
	b.Serve()
	Want(t, "the cards", len(Call(b, api.ListApprovals, api.None{})), 0)
	WantIn(t, b.Run("alerts", "list", "--json"), "write_file", "unknown")
	WantIn(t, Call(b, api.ListJobs, api.None{})[0].Paused, "restored")
	Want(t, "the files", b.Read("old.txt")+b.Read("late.txt"), "x"+Absent)
}

func TestABackupStaysOutOfTheAgentsReach(t *testing.T) {
	a := start(t)
	phrase := a.Write(filepath.Join(a.User, "phrase"), "a decoy passphrase")
	Must(t, os.Symlink(a.Work, filepath.Join(a.User, "link")))
	WantIn(t, a.Refuse("backup", "link/albert.age", "--passphrase-file", phrase), "the agent can read", "--even-if-readable")
	WantIn(t, a.Refuse("backup", "albert.age", "--passphrase-file", a.Write("phrase", "a decoy passphrase")), "the agent can read")
	WantIn(t, a.Refuse("backup", "albert.age"), "--passphrase-file")
	WantIn(t, a.Refuse("backup", phrase, "--passphrase-file", phrase), "not an earlier backup")
	_, warnings, code := a.Start("albert", "", "backup", "work/albert.age", "--passphrase-file", phrase, "--even-if-readable").End()
	Want(t, "the exit code", code, 0)
	WantIn(t, warnings, "The agent can read")
	Want(t, "whether it is an age file", strings.HasPrefix(a.Read("albert.age"), "age-encryption.org/v1\n"), true)
}
