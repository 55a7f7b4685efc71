// Package terminal draws turns, receipts and approval cards, and reads keys.
//
// Nothing that a model, a file or the web wrote reaches the terminal except
// through package visible, and behind a margin that code drew.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

var (
	// ErrNone means that there is no terminal to ask on.
	ErrNone = errors.New("there is no terminal to ask on")
	// ErrInterrupted means that the owner pressed Ctrl-C.
	ErrInterrupted = errors.New("interrupted")

	errSilence = errors.New("no key was pressed")
)

// Console is the owner's keyboard and screen. One goroutine uses it at a time.
type Console struct {
	// Remarks, if set, are shown above the prompt as they come.
	Remarks <-chan Remark

	in     *os.File
	opened bool // in is ours to close
	screen *Screen
	unread []byte
	// history holds earlier messages, oldest first. It is never written to disk.
	history []string
}

// Remark is something that Albert says unasked. Its text may be untrusted.
type Remark struct{ Label, Text string }

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && file != nil && term.IsTerminal(int(file.Fd()))
}

// Open gives the terminal that out shows on, even when in is a pipe.
func Open(in *os.File, out io.Writer) (*Console, error) {
	if !Is(out) || inBackground(out.(*os.File)) {
		return nil, ErrNone
	}
	if Is(in) {
		return &Console{in: in, screen: NewScreen(out)}, nil
	}
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return nil, ErrNone
	}
	return &Console{in: tty, opened: true, screen: NewScreen(out)}, nil
}

// inBackground reports whether touching the keyboard would suspend this process.
func inBackground(tty *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && int(int32(foreground)) != own
}

// Close lets go of the terminal.
func (c *Console) Close() {
	if c.opened {
		_ = c.in.Close()
	}
}

// Hold stops the terminal from echoing and from cutting long lines, so that
// what is typed or pasted during a turn waits whole for the next prompt.
// Ctrl-C still raises SIGINT.
func (c *Console) Hold() (restore func(), err error) {
	restoreMode, err := c.without(0)
	if err != nil {
		return nil, err
	}
	c.screen.control(markPastes)
	return func() {
		c.screen.control(unmarkPastes)
		restoreMode()
	}, nil
}

// Lend gives the keyboard, in its usual mode, to an editor or a plain question.
func (c *Console) Lend(use func(keyboard *os.File) error) error {
	fd := int(c.in.Fd())
	held, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return fmt.Errorf("read the terminal's mode: %w", err)
	}
	mode := *held
	mode.Lflag |= unix.ECHO | unix.ICANON | unix.IEXTEN | unix.ISIG
	mode.Iflag |= unix.ICRNL
	if err := unix.IoctlSetTermios(fd, setTermios, &mode); err != nil {
		return fmt.Errorf("set the terminal's mode: %w", err)
	}
	err = use(c.in)
	c.screen.control(markPastes) // an editor turns this off as it leaves
	return errors.Join(err, unix.IoctlSetTermios(fd, setTermios, held))
}

// raw is Hold's mode with Ctrl-C as a key.
func (c *Console) raw() (restore func(), err error) { return c.without(unix.ISIG) }

func (c *Console) without(flags termFlags) (restore func(), err error) {
	fd := int(c.in.Fd())
	before, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return nil, fmt.Errorf("read the terminal's mode: %w", err)
	}
	mode := *before
	mode.Lflag &^= unix.ECHO | unix.ICANON | unix.IEXTEN | flags
	mode.Iflag &^= unix.ICRNL
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	if err := unix.IoctlSetTermios(fd, setTermios, &mode); err != nil {
		return nil, fmt.Errorf("set the terminal's mode: %w", err)
	}
	return func() { _ = unix.IoctlSetTermios(fd, setTermios, before) }, nil
}

// ReadSecret reads one line of any length without showing it.
func (c *Console) ReadSecret(prompt string) (string, error) {
	restore, err := c.raw()
	if err != nil {
		return "", err
	}
	defer restore()
	c.screen.control(prompt)
	defer c.screen.control("\n")
	var typed []rune
	for {
		k, err := c.readKey(context.Background())
		switch {
		case err != nil:
			return "", err
		case k.name == keyEnter, k.name == keyLineFeed:
			return string(typed), nil
		case k.name == ctrl('C'), k.name == ctrl('D'):
			return "", ErrInterrupted
		case k.name == keyBackspace:
			typed = typed[:max(len(typed)-1, 0)]
		case k.name == ctrl('U'):
			typed = nil
		default:
			typed = append(typed, []rune(k.text)...)
		}
	}
}

// await returns nil once there is input, or errSilence after the limit.
func (c *Console) await(ctx context.Context, limit time.Duration) error {
	const glance = 100 * time.Millisecond // how often ctx is looked at
	for end := time.Now().Add(limit); ctx.Err() == nil; {
		if len(c.unread) > 0 {
			return nil
		}
		wait := max(min(time.Until(end), glance), 0)
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(c.in.Fd()), Events: unix.POLLIN}}, int(wait.Milliseconds()))
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil || ready > 0:
			return err
		case wait < glance:
			return errSilence
		}
	}
	return ctx.Err()
}

// readByte takes at most ahead bytes from the terminal. Outside a paste that
// is one, which leaves what follows for whoever reads next.
func (c *Console) readByte(ctx context.Context, limit time.Duration, ahead int) (byte, error) {
	if len(c.unread) == 0 {
		if err := c.await(ctx, limit); err != nil {
			return 0, err
		}
		buffer := make([]byte, ahead)
		n, err := c.in.Read(buffer)
		if err != nil {
			return 0, io.EOF // a terminal that hung up gives EIO
		}
		c.unread = buffer[:n]
	}
	next := c.unread[0]
	c.unread = c.unread[1:]
	return next, nil
}
