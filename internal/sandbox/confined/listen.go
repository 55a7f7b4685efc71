package confined

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
)

// listenerFD is the first descriptor after the three pipes.
const listenerFD = 3

// Listen starts the child called name with a listening socket, and has talk
// speak to it. It ends the child when talk returns or ctx ends. Limits.Time
// bounds the child's CPU time, and talk must bound what it reads.
func Listen(ctx context.Context, name string, listener *os.File, limits Limits, talk func(from io.Reader, to io.Writer) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	child, err := command(ctx, name, limits)
	if err != nil {
		return err
	}
	reason := &capped{room: reasonBytes, stop: func() {}}
	child.ExtraFiles, child.Stderr = []*os.File{listener}, reason
	to, err := child.StdinPipe()
	if err != nil {
		return err
	}
	from, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return fmt.Errorf("start the %s process: %w", name, err)
	}
	defer limitMemory(child.Process, limits.MemoryMB)()
	err = talk(from, to)
	stop()
	_ = child.Wait() // it was killed, or says why not
	return fmt.Errorf("the %s process ended: %s", name, cmp.Or(reason.String(), fmt.Sprint(err)))
}

// ServeListener is Serve for a child of Listen. It may also take connections
// on its socket, and still cannot make one.
func (c Child) ServeListener(work func(net.Listener) error) {
	listener, err := net.FileListener(os.NewFile(listenerFD, "listener"))
	c.serve(func() error {
		if err != nil {
			return err
		}
		return work(listener)
	}, true)
}
