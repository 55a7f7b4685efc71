package seatbelt

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"

	"albert/internal/sandbox"
)

// streams is Albert's ends of a command's pipes. Even a stream that is a file
// goes through one, so that the command holds no descriptor of the host's.
type streams struct {
	stdin, stdout, stderr *os.File
	waiting, proceed      *os.File // the gate's
	merged                bool

	copying sync.WaitGroup
	outlet  sandbox.Outlet
}

func start(child *exec.Cmd, command sandbox.Command) (*streams, error) {
	s := &streams{merged: command.MergesOutput(), outlet: sandbox.Outlet{Limit: command.MaxOutput}}
	var theirs [5]*os.File
	var errs [5]error
	theirs[0], s.stdin, errs[0] = os.Pipe()
	s.stdout, theirs[1], errs[1] = os.Pipe()
	s.stderr, theirs[2], errs[2] = os.Pipe()
	s.waiting, theirs[3], errs[3] = os.Pipe()
	theirs[4], s.proceed, errs[4] = os.Pipe()
	defer closeAll(theirs[:]...)
	child.Stdin, child.Stdout, child.Stderr, child.ExtraFiles = theirs[0], theirs[1], theirs[2], theirs[3:]
	if s.merged {
		child.Stderr = child.Stdout
	}
	err := errors.Join(errs[:]...)
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		s.close()
	}
	return s, err
}

func (s *streams) atGate() bool {
	_, err := s.waiting.Read(make([]byte, 1))
	return err == nil
}

// complaint is what a launcher that has ended printed.
func (s *streams) complaint() string {
	text, _ := io.ReadAll(io.LimitReader(io.MultiReader(s.stdout, s.stderr), 500))
	return string(text)
}

// release lets the command run. It calls stop when output cannot be delivered or is too long.
func (s *streams) release(command sandbox.Command, m mirror, stop func(error)) {
	go func() {
		if command.Stdin != nil {
			_, _ = io.Copy(s.stdin, command.Stdin) // a command need not read its input
		}
		_ = s.stdin.Close()
	}()
	for from, to := range map[*os.File]io.Writer{s.stdout: command.Stdout, s.stderr: command.Stderr} {
		s.copying.Go(func() {
			if err := s.drain(from, to, m); err != nil {
				stop(err)
			}
		})
	}
	_, _ = s.proceed.WriteString("\n") // if it is gone, its status says why
}

func (s *streams) drain(from io.Reader, to io.Writer, m mirror) error {
	var ready, held []byte
	for buffer := make([]byte, 16<<10); ; {
		n, ended := from.Read(buffer)
		if ready, held = m.outwardSoFar(append(held, buffer[:n]...)); ended != nil {
			ready = append(ready, held...)
		}
		if err := s.outlet.Deliver(to, ready, n); err != nil || ended != nil {
			return err
		}
	}
}

func (s *streams) close() {
	closeAll(s.stdin, s.stdout, s.stderr, s.waiting, s.proceed)
	s.copying.Wait()
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
