package cli

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// pty is a command on a real pseudo-terminal.
type pty struct {
	*owner
	cmd              *exec.Cmd
	keyboard, device *os.File

	mu     sync.Mutex
	output []byte
	seen   int // how much of the text expect has passed
}

func (o *owner) onTerminal(args ...string) *pty { return o.attach(o.command(args...)) }

// attach starts a command on a new terminal, with standard input there too unless it has one.
func (o *owner) attach(cmd *exec.Cmd) *pty {
	o.t.Helper()
	must := func(err error) {
		o.t.Helper()
		if err != nil {
			o.t.Fatal(err)
		}
	}
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	must(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	must(unix.IoctlSetWinsize(int(keyboard.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 200}))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	must(err)
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	if cmd.Stdin == nil {
		cmd.Stdin = device
	}
	cmd.Stdout, cmd.Stderr = device, device
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
	must(cmd.Start())
	p := &pty{owner: o, cmd: cmd, keyboard: keyboard, device: device}
	go p.record()
	o.t.Cleanup(func() {
		_, _, _ = cmd.Wait(), device.Close(), keyboard.Close()
		if o.t.Failed() {
			o.t.Logf("the terminal showed:\n%s", p.text())
		}
	})
	return p
}

func (p *pty) record() {
	for buffer := make([]byte, 4096); ; {
		n, err := p.keyboard.Read(buffer)
		if err != nil {
			return
		}
		p.mu.Lock()
		p.output = append(p.output, buffer[:n]...)
		p.mu.Unlock()
	}
}

func (p *pty) raw() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.output)
}

var controlSequence = regexp.MustCompile("\x1b\\[[0-9;?]*[a-zA-Z]|\r")

func (p *pty) text() string { return controlSequence.ReplaceAllString(p.raw(), "") }

// expect waits for each text in turn, after whatever it last waited for.
func (p *pty) expect(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.eventually(fmt.Sprintf("%q", text), func() bool {
			at := strings.Index(p.text()[p.seen:], text)
			if at >= 0 {
				p.seen += at + len(text)
			}
			return at >= 0
		})
	}
}

func (p *pty) press(keys string) {
	p.t.Helper()
	if _, err := p.keyboard.WriteString(keys); err != nil {
		p.t.Fatal(err)
	}
}

// say sends a line at the chat's next prompt.
func (p *pty) say(text string) {
	p.t.Helper()
	p.expect(">  ")
	p.press(text + "\r")
}

// exits waits for the command to end, with the terminal back in its usual mode.
func (p *pty) exits(status int) {
	p.t.Helper()
	mode := func() uint32 {
		termios, err := unix.IoctlGetTermios(int(p.keyboard.Fd()), unix.TCGETS)
		if err != nil {
			p.t.Fatal(err)
		}
		return termios.Lflag
	}
	_ = p.cmd.Wait()
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.t.Errorf("exit status %d, want %d", got, status)
	}
	if usual := uint32(unix.ECHO | unix.ICANON | unix.ISIG); mode()&usual != usual {
		p.t.Error("the terminal's mode was not restored")
	}
}
