package namespaces

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox"
)

// streams joins a command to its caller through pipes. Even a stream that is a
// file goes through one, so that the command holds no descriptor of the host's.
type streams struct {
	theirs  []int
	ours    []*os.File
	copying sync.WaitGroup
	outlet  sandbox.Outlet
}

// connect starts copying. It calls stop when output cannot be delivered or is too long.
func connect(command sandbox.Command, stop func(error)) (*streams, error) {
	s := &streams{outlet: sandbox.Outlet{Limit: command.MaxOutput}}
	if err := s.open(command.MergesOutput()); err != nil {
		closeAll(s.theirs...)
		s.close()
		return nil, fmt.Errorf("connect the command's streams: %w", err)
	}
	if stdin := s.ours[0]; command.Stdin == nil {
		_ = stdin.Close()
	} else {
		go func() {
			_, _ = io.Copy(stdin, command.Stdin) // a command need not read its input
			_ = stdin.Close()
		}()
	}
	for i, pipe := range s.ours[1:] {
		to := []io.Writer{command.Stdout, command.Stderr}[i]
		s.copying.Go(func() {
			if err := s.drain(pipe, to); err != nil {
				stop(err)
			}
		})
	}
	return s, nil
}

func (s *streams) open(merged bool) error {
	const readEnd, writeEnd = 0, 1
	if err := s.pipe(writeEnd); err != nil {
		return err
	}
	if err := s.pipe(readEnd); err != nil {
		return err
	}
	if !merged {
		return s.pipe(readEnd)
	}
	stderr, err := unix.FcntlInt(uintptr(s.theirs[1]), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		s.theirs = append(s.theirs, stderr)
	}
	return err
}

// pipe keeps one end, and leaves the other blocking, as programs expect.
func (s *streams) pipe(keep int) error {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return err
	}
	err := unix.SetNonblock(ends[keep], true)
	s.ours = append(s.ours, os.NewFile(uintptr(ends[keep]), "pipe"))
	s.theirs = append(s.theirs, ends[1-keep])
	return err
}

func (s *streams) drain(from io.Reader, to io.Writer) error {
	buffer := make([]byte, 16<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return nil // the command, or the sandbox, has ended
		}
		if err := s.outlet.Deliver(to, buffer[:n], n); err != nil {
			return err
		}
	}
}

// finish delivers the rest of the output. The command must be gone.
func (s *streams) finish() {
	s.copying.Wait()
	s.close()
}

func (s *streams) close() {
	for _, pipe := range s.ours {
		_ = pipe.Close()
	}
}
