package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAJailHasATerminalOfItsOwn(t *testing.T) {
	o := newOwner(t)
	p := o.onTerminal("jail", "--", "bash", "-c", `tty; stty size; read -p 'name? ' name; echo "hello $name"
		printf 'be\033]52;c;Y2xpcA==\afore\n'
		trap 'stty size' WINCH; trap 'echo interrupted; exit 3' INT; echo waiting; while :; do sleep 0.02; done`)
	p.expect("/dev/pts/0", "40 200", "name? ")
	p.press("Ada\r")
	p.expect("hello Ada", "before", "waiting")
	if err := unix.IoctlSetWinsize(int(p.keyboard.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 30, Col: 90}); err != nil {
		t.Fatal(err)
	}
	p.expect("30 90")
	p.press("\x03")
	p.expect("interrupted")
	p.exits(3)
	if strings.Contains(p.raw(), "]52;") {
		t.Error("the program reached the terminal's clipboard")
	}
}

func TestAJailsWorkWaitsForAYes(t *testing.T) {
	o := newOwner(t)
	note := filepath.Join(o.workspace, "note.txt")
	answer := func(p *pty, key string) {
		p.expect("+milk", "61 paths in "+filepath.Join(o.workspace, "many"), note, approvalQuestion)
		p.press(key)
	}
	p := o.onTerminal("jail", "--", "bash", "-c", "echo milk > note.txt; mkdir many; touch many/{1..60}")
	answer(p, "n")
	p.expect("The owner said no.", "Its work is kept")
	p.exits(125)
	if _, err := os.Stat(note); !os.IsNotExist(err) {
		t.Errorf("after a no: %v", err)
	}

	p = o.onTerminal("jail", "--", "cat", "note.txt")
	p.expect("left work that has not landed")
	answer(p, "y")
	p.expect("Undo: albert undo", "milk")
	p.exits(0)
}

func TestAJailsWorkCanBeDiscardedFromItsCard(t *testing.T) {
	o := newOwner(t)
	p := o.onTerminal("jail", "--", "touch", "note.txt")
	p.expect(approvalQuestion, "[d] no, and discard")
	p.press("d")
	p.expect("Discarded")
	p.exits(125)
	if _, err := os.Stat(filepath.Join(o.workspace, "note.txt")); !os.IsNotExist(err) {
		t.Errorf("after a discard: %v", err)
	}
	o.holds(o.run("jail"), "No work is kept")
}

func TestAJailAsksThoughItsErrorsGoToAFile(t *testing.T) {
	o := newOwner(t)
	command := o.command("jail", "--", "touch", "note.txt")
	command.Args = append([]string{"sh", "-c", `exec "$0" "$@" 2>/dev/null`, command.Path}, command.Args[1:]...)
	command.Path = "/bin/sh"
	p := o.attach(command)
	p.expect(approvalQuestion)
	p.press("n")
	p.exits(125)
}
