package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"albert/internal/model/modeltest"
)

const approvalQuestion = "Allow this? [y] yes"

func TestChatWritesAFileUndoesItAndResumes(t *testing.T) {
	o := newOwner(t)
	o.model.Script(modeltest.Use("write_file", map[string]string{"path": "note.txt", "content": "milk"}),
		modeltest.Reply{Text: "# Saved\nIt is **there**.\x1b]0;title\a"})
	note := filepath.Join(o.workspace, "note.txt")
	p := o.onTerminal()
	p.say("Write a note")
	p.expect("│ Saved", "│ It is there.‹U+001B›", "Receipt", "done     [allow] write_file", "added "+note, "Tokens: ")
	p.say("/undo")
	p.expect("Undid", "removed "+note)
	if _, err := os.Stat(note); !os.IsNotExist(err) {
		t.Errorf("after /undo: %v", err)
	}
	p.say("/nonsense")
	p.expect("is no command")
	p.say("/new hello")
	p.expect("takes nothing after it")
	p.say("/new")
	p.say("/tmp is a folder")
	p.expect("Receipt: no actions")
	if heard := o.heard(); strings.Contains(heard, "Write a note") || !strings.Contains(heard, "/tmp is a folder") {
		t.Errorf("the new conversation was %s", heard)
	}
	p.say("/resume")
	p.say("/resume 2")
	p.expect("> Write a note", "│ Saved")
	p.say("And another")
	p.say("exit")
	p.exits(0)

	p = o.onTerminal("chat", "--continue")
	p.expect("> And another")
	p.say("\x1b[A, please")
	p.expect("Tokens: ", ">  ")
	p.press("\x04")
	p.exits(0)
	o.holds(o.heard(), "Write a note", "And another, please")
}

func TestCtrlCStopsTheTurnAndLeavesTheChatUsable(t *testing.T) {
	o := newOwner(t)
	o.env = []string{"NO_COLOR=1"}
	o.stall(modeltest.Reply{Text: "Thinking aloud\n"})
	o.readsOutside()
	p := o.onTerminal("chat")
	p.say("One")
	p.expect("│ Thinking aloud")
	p.press("\x03")
	p.expect("Receipt", "Stopped.")
	p.say("Two")
	p.expect(approvalQuestion)
	p.press("\x03")
	p.expect("Receipt", "Stopped.")
	p.say("Three")
	p.expect("│ Done.", "Receipt: no actions", ">  ")
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	p.exits(0)
	if regexp.MustCompile("\x1b\\[[0-9;]*m").MatchString(p.raw()) {
		t.Error("there is colour despite NO_COLOR")
	}
}

func TestOnlyADeliberateKeyAnswersACard(t *testing.T) {
	o := newOwner(t)
	decoy := o.write(filepath.Join(t.TempDir(), "decoy.txt"), "what the decoy holds")
	reply := modeltest.Use("read_file", map[string]string{"path": decoy})
	reply.Text = "Let me look.\n"
	release := o.stall(reply)
	p := o.onTerminal("chat")
	p.say("Read it")
	p.expect("Let me look.")
	p.press("y")
	release()
	p.expect("╔ Approval", "reads    "+decoy, approvalQuestion)
	p.press("\x1b[200~y\x1b[201~")
	p.expect(approvalQuestion)
	for _, word := range []string{"okay", "good"} {
		p.press(word)
		p.expect(approvalQuestion)
	}
	p.press("e")
	p.expect("does not offer [e]", approvalQuestion)
	p.press("n\r")
	p.expect("You said no.", "Receipt", "denied")
	if strings.Contains(o.heard(), "what the decoy holds") {
		t.Error("the file was read")
	}
}

func TestOneKeyApprovesAndAnotherGrantsTheFolder(t *testing.T) {
	o := newOwner(t)
	p := o.onTerminal("chat")
	for grants, key := range []string{"y", "g"} {
		o.readsOutside()
		p.say("Read it")
		p.expect(approvalQuestion)
		p.press(key)
		p.expect("Receipt", "done     [you approved] read_file")
		if got := o.ids("grants", "list"); len(got) != grants {
			t.Errorf("after %s the grants are %v", key, got)
		}
	}
}

func TestAStepsAsksAreOneReviewInWhichAGrantSettlesWhatItCovers(t *testing.T) {
	o := newOwner(t)
	var step modeltest.Reply
	granted, other := t.TempDir(), t.TempDir()
	for _, name := range []string{granted + "/a", granted + "/b", other + "/c"} {
		step.Calls = append(step.Calls, modeltest.Call{Name: "read_file", Arguments: map[string]string{"path": o.write(name, "decoy-"+filepath.Base(name))}})
	}
	o.model.Script(step)
	p := o.onTerminal("chat")
	p.say("Read them")
	p.expect("Review, 1 of 3", approvalQuestion)
	p.press("g")
	p.expect("Review, 3 of 3", approvalQuestion)
	p.press("n")
	p.expect("Receipt")
	if heard := o.heard(); !strings.Contains(heard, "decoy-b") || strings.Contains(heard, "decoy-c") || strings.Contains(p.text(), "2 of 3") {
		t.Errorf("the agent heard %s, and the screen has %s", heard, p.text())
	}
}

func TestACardSurvivesARestartAndClosesWhenAnsweredElsewhere(t *testing.T) {
	o := newOwner(t)
	text := o.readsOutside()
	p := o.onTerminal("chat")
	p.say("Read it")
	p.expect(approvalQuestion)
	o.run("config", "set", "steps_per_turn", "33")
	o.run("approvals", "approve", o.ids("approvals", "list")[0])
	p.expect("answered elsewhere", "│ Done.", "Receipt", "done     [you approved]")
	o.holds(o.heard(), text)
	if cards := strings.Count(p.text(), "╔"); cards != 1 {
		t.Errorf("%d cards were drawn", cards)
	}
}

func TestTheChatOutlivesItsServer(t *testing.T) {
	o := newOwner(t)
	server, wait := o.serve()
	p := o.onTerminal("chat")
	p.say("One")
	p.expect("Receipt")
	o.signal(server, syscall.SIGTERM)
	o.succeeded(wait())
	p.say("Two")
	p.expect("│ Done.", "Receipt")
	o.holds(o.heard(), "One", "Two")
}

func TestALongPasteArrivesWhole(t *testing.T) {
	o := newOwner(t)
	long := strings.Repeat("x", 5000)
	p := o.onTerminal("chat")
	p.say("\x1b[200~" + long + "\r/exit\r" + strings.Repeat("row\r", 3000) + "end\x1b[201~")
	p.expect("more lines", "Receipt")
	o.holds(o.heard(), long+`\n/exit\n`+strings.Repeat(`row\n`, 3000)+"end")
}

func TestAskWithPipedInputAsksOnTheTerminal(t *testing.T) {
	o := newOwner(t)
	text := o.readsOutside()
	cmd := o.command("ask", "Read it")
	cmd.Stdin = strings.NewReader("y\ny\npiped words")
	p := o.attach(cmd)
	p.expect(approvalQuestion)
	p.press("y")
	p.expect("Receipt", "done     [you approved]")
	p.exits(0)
	o.holds(o.heard(), text, "piped words")
}

func TestASecretIsTypedUnseen(t *testing.T) {
	o := newOwner(t)
	p := o.onTerminal("secret", "set", "TOKEN")
	p.expect("Value of TOKEN: ")
	p.press("\x03")
	p.exits(130)
	p = o.onTerminal("secret", "set", "TOKEN")
	p.expect("Value of TOKEN: ")
	p.press("decoy-value\r")
	p.expect("Stored TOKEN")
	p.exits(0)
	if strings.Contains(p.raw(), "decoy-value") {
		t.Error("the value was shown")
	}
}
