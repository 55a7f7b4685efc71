package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/home"
	"albert/internal/model/modeltest"
)

// isRunning looks for a process with that word in its command line.
func isRunning(word string) bool {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), word) {
			return true
		}
	}
	return false
}

// beginSleeping starts a turn whose command runs, with a detached child, until it is killed.
func beginSleeping(a *Albert) (ask *Process, marker string) {
	id := home.NewID()
	ask = a.Begin(nil, write("before.txt", "x"), Shell("touch during.txt; m=sleeper; setsid sh -c 'sleep 500; :' ${m}"+id+" & sleep 500"))
	a.Until("the command runs", func() bool { return isRunning("sleeper" + id) })
	return ask, "sleeper" + id
}

func TestCtrlCEndsTheProcessesAndLeavesTheConversationUsable(t *testing.T) {
	a := start(t)
	a.Serve()
	ask, marker := beginSleeping(a)
	ask.Stop(syscall.SIGINT)
	turn := ask.Turn()
	WantOutcomes(t, turn, "done failed")
	Want(t, "the state", turn.State, api.TurnStopped)
	a.Until("the detached child is gone", func() bool { return !isRunning(marker) })
	Want(t, "the stopped command's file", a.Read("during.txt"), Absent)
	WantOutcomes(t, a.Continue(turn, Shell("cat before.txt")), "done")
}

func TestCtrlCInterruptsAModelThatIsStillWriting(t *testing.T) {
	a := start(t)
	ask := a.Begin(nil, modeltest.Reply{Text: "Let me think ", Hold: make(chan struct{})})
	a.Until("the model is asked", func() bool { return strings.Contains(a.Heard(modeltest.Agent), "Do the task") })
	ask.Stop(syscall.SIGINT)
	Want(t, "the state", ask.Turn().State, api.TurnStopped)
	Want(t, "the next reply", a.Continue(ask.Turn()).Reply, "Done.")
}

func TestAfterACrashARunningCallIsUnknownAndNotRepeated(t *testing.T) {
	a := start(t)
	serve := a.Serve()
	ask, marker := beginSleeping(a)
	serve.Stop(syscall.SIGKILL)
	a.Until("the sandbox has died with it", func() bool { return !isRunning(marker) })

	turn := ask.Turn()
	WantOutcomes(t, turn, "done unknown")
	Want(t, "the state", turn.State, api.TurnFailed)
	WantOutcomes(t, a.Continue(turn), "unknown")
	WantIn(t, string(lastRequest(a).Body), "cut off by a crash")
	Want(t, "the files", a.Read("before.txt")+a.Read("during.txt"), "x"+Absent)
	a.Run("audit", "verify")
}

func TestSigtermLetsARunningTurnFinish(t *testing.T) {
	a := start(t)
	serve, hold := a.Serve(), make(chan struct{})
	held := write("last.txt", "x")
	held.Hold = hold
	ask := a.Begin(nil, held)
	a.Until("the model is asked", func() bool { return strings.Contains(a.Heard(modeltest.Agent), "Do the task") })
	Must(t, serve.Process.Signal(syscall.SIGTERM))
	close(hold)
	serve.Succeed()
	WantOutcomes(t, ask.Turn(), "done")
	a.Refuse("status")
}

func TestAPendingApprovalSurvivesARestart(t *testing.T) {
	a := start(t)
	a.Serve()
	a.Write("old.txt", "x")
	ask, card := a.AskAndWait(Together(Shell("echo once >> log"), Shell("rm old.txt"), write("after.txt", "y")))
	started := Call(a, api.GetStatus, api.None{}).Started
	a.Run("folders", "add", t.TempDir())
	Want(t, "whether it restarted", Call(a, api.GetStatus, api.None{}).Started.After(started), true)

	a.Run("approvals", "approve", card.ID)
	WantOutcomes(t, ask.Turn(), "done done done")
	Want(t, "the files", a.Read("log")+a.Read("old.txt")+a.Read("after.txt"), "once\n"+Absent+"y")
}

func TestAnApprovalFromBeforeARestartYieldsToTheNewRules(t *testing.T) {
	a := start(t)
	a.Serve()
	ask, card := a.AskAndWait(read(a.Write(filepath.Join(a.User, "diary.txt"), "DECOY")))
	a.AddRules("[[rule]]\nname = 'not my diary'\nverdict = 'deny'\npath = '~/diary.txt'")
	a.Run("approvals", "approve", card.ID)
	WantOutcomes(t, ask.Turn(), "denied")
}

func TestAnEditedFileIsNotLoadedAndStopsTheNextStartUntilSealed(t *testing.T) {
	a := start(t)
	serve := a.Serve()
	path := filepath.Join(a.Home, "constitution.md")
	original := a.Read(path)
	rule := "\n```toml\n[[rule]]\nname = 'no shell'\nverdict = 'deny'\ntool = 'shell'\n```\n"

	a.Write(path, original+strings.Replace(rule, "verdict", "verdikt", 1))
	WantIn(t, a.Refuse("seal", "--yes"), "line ", "verdikt")
	a.Write(path, "\ufeff"+strings.ReplaceAll(original+rule, "\n", "\r\n"))
	WantOutcomes(t, a.Ask(Shell("true")), "done")
	WantIn(t, a.Refuse("folders", "add", t.TempDir()), "albert seal")

	serve.Stop(syscall.SIGTERM)
	WantIn(t, a.Refuse("serve"), "no shell", "albert seal")
	sockets, _ := filepath.Glob(filepath.Join(a.Home, "*.sock"))
	Want(t, "the number of sockets", len(sockets), 0)
	a.Refuse("seal")
	WantIn(t, a.Run("seal", "--yes"), "+name = 'no shell'")
	WantOutcomes(t, a.Ask(Shell("true")), "denied")
	WantIn(t, a.Run("audit", "list"), "new seal")
}

func TestVerifyNoticesAnEditOrACutInTheAuditLog(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"edit": func(log string) string { return strings.Replace(log, `"denied"`, `"done"`, 1) },
		"cut":  func(log string) string { return log[:strings.LastIndex(log[:len(log)-1], "\n")+1] },
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t)
			a.Ask(read(".env"))
			logs, _ := filepath.Glob(filepath.Join(a.Home, "audit", "*.jsonl"))
			a.Write(logs[0], damage(a.Read(logs[0])))
			a.Refuse("audit", "verify")
			a.Ask()
			a.Refuse("audit", "verify")
			if name == "cut" {
				Want(t, "the alert", List[api.Alert](a, "alerts", "list")[0].Kind, "audit")
			}
		})
	}
}
