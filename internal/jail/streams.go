package jail

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"albert/internal/sandbox"
	"albert/internal/terminal"
)

// usualModes takes back what a program may have left set, so that it cannot hide
// what Albert prints next: colours, character sets, the other screen, margins,
// wrapping, the cursor, and reports of the mouse, the focus, pastes and keys.
const usualModes = "\x18\x1b[0m\x1b(B\x0f\x1b[?1047l\x1b7\x1b[r\x1b8\x1b[?7h\x1b[?25h\x1b[?1000;1002;1003;1004;1006;2004;2026l\x1b[>4m"

// Streams are the owner's. The program never holds any of them.
type Streams struct {
	In       *os.File
	Out, Err io.Writer
}

// connect gives the command a terminal if the owner is at one, and pipes otherwise.
func (s Streams) connect(command *sandbox.Command) (disconnect func(), err error) {
	command.Stdin, command.Stdout, command.Stderr = s.In, filtered(s.Out), filtered(s.Err)
	resetScreen := func() {
		for _, out := range []io.Writer{s.Out, s.Err} {
			if terminal.Is(out) {
				_, _ = io.WriteString(out, usualModes)
				return
			}
		}
	}
	if !terminal.Is(s.In) {
		return resetScreen, nil
	}
	keys := &keyboard{tty: s.In}
	if command.Stdin = keys; !terminal.Is(s.Out) {
		return func() { keys.close(); resetScreen() }, nil
	}
	before, err := term.MakeRaw(int(s.In.Fd()))
	if err != nil {
		return nil, err
	}
	command.Stdin = nil
	command.Env = append(command.Env, "TERM="+os.Getenv("TERM"), "COLORTERM="+os.Getenv("COLORTERM"))
	command.Terminal = &sandbox.Terminal{Stderr: terminal.Is(s.Err), Attach: func(master *os.File) func() { return s.relay(master, keys) }}
	return func() {
		resetScreen()
		keys.close()
		_ = term.Restore(int(s.In.Fd()), before) // fails only if the terminal has gone
	}, nil
}

// relay joins the owner's terminal to the program's.
func (s Streams) relay(master *os.File, keys io.Reader) (detach func()) {
	resize := func() {
		if size, err := unix.IoctlGetWinsize(int(s.In.Fd()), unix.TIOCGWINSZ); err == nil {
			_ = unix.IoctlSetWinsize(int(master.Fd()), unix.TIOCSWINSZ, size)
		}
	}
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, unix.SIGWINCH)
	resize()
	var running sync.WaitGroup
	running.Go(func() {
		for range resized {
			resize()
		}
	})
	running.Go(func() { _, _ = io.Copy(filtered(s.Out), master) }) // ends once the program's side is closed and drained
	go func() { _, _ = io.Copy(master, keys) }()
	return func() {
		signal.Stop(resized)
		close(resized)
		running.Wait()
	}
}

// keyboard reads the owner's terminal until it is closed, and never a key later.
type keyboard struct {
	tty *os.File

	mu     sync.Mutex
	closed bool
}

func (k *keyboard) Read(data []byte) (int, error) {
	for {
		ready, err := k.poll(100)
		if err != nil {
			return 0, err
		}
		if n, done, err := k.take(data, ready); done {
			return n, err
		}
	}
}

func (k *keyboard) poll(milliseconds int) (ready bool, err error) {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(k.tty.Fd()), Events: unix.POLLIN}}, milliseconds)
	if errors.Is(err, unix.EINTR) {
		return false, nil
	}
	return n > 0, err
}

func (k *keyboard) take(data []byte, ready bool) (n int, done bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return 0, true, io.EOF
	}
	if ready {
		n, err = k.tty.Read(data)
	}
	return n, ready, err
}

// close drops the input that is still on its way, such as the terminal's answers
// to the program's last queries. It is no one else's to read.
func (k *keyboard) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	for range 100 {
		if ready, _ := k.poll(50); !ready {
			return
		}
		if _, err := k.tty.Read(make([]byte, 4096)); err != nil {
			return
		}
	}
}
