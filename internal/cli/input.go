package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/home"
)

// maxInputBytes bounds text from standard input or from a file.
const maxInputBytes = 8 << 20

// piped reads standard input, if something was piped or redirected into it.
// When that is optional, input that was merely inherited is left alone.
func (a *app) piped(optional bool) (string, error) {
	if a.interactive() || optional && !a.inputGiven() {
		return "", nil
	}
	defer a.ifSlow("Waiting for standard input to end. If there is none, add </dev/null to the command.")()
	text, err := readText(a.in)
	if err != nil {
		return "", fmt.Errorf("standard input was not sent: %w. Or put the file in a workspace and name it in your message", err)
	}
	return text, nil
}

func (a *app) inputGiven() bool {
	info, err := a.in.Stat()
	switch {
	case err != nil:
		return false
	case info.Mode()&fs.ModeSocket != 0:
		// Some programs pipe through a socket. Others leave one open and idle.
		if a.readable(250 * time.Millisecond) {
			return true
		}
		a.warnf("Standard input is an idle socket, so nothing was attached.\n")
		return false
	}
	return info.Mode().IsRegular() || info.Mode()&fs.ModeNamedPipe != 0
}

func (a *app) readable(within time.Duration) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(a.in.Fd()), Events: unix.POLLIN}}, int(within.Milliseconds()))
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

// readText reads text as people save it, and refuses binary or endless input.
func readText(from io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxInputBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxInputBytes {
		return "", fmt.Errorf("it is over the limit of %d MB; send a part of it", maxInputBytes>>20)
	}
	text, err := home.Text(data)
	if err != nil {
		return "", fmt.Errorf("it is binary, or in another encoding: %w", err)
	}
	return text, nil
}
