package vmguest

import (
	"bufio"
	"context"
	"io"
	"net"
	"slices"
	"sync"

	"albert/internal/change"
	"albert/internal/sandbox"
	"albert/internal/sandbox/vm/wire"
)

// execute sets no limit on time or output: the host does, and kills the machine.
func (r *relay) execute(stream *wire.Stream, request wire.Request) (wire.Reply, error) {
	turn := &sync.Mutex{}
	command := sandbox.Command{
		Argv: request.Argv, Env: request.Env, Stdin: stream,
		Stdout: output{stream, turn, false}, Stderr: output{stream, turn, !request.Merged},
	}
	exit, err := r.box.Execute(context.Background(), command)
	return wire.Reply{Code: exit.Code}, err
}

// output is one of a command's outputs. Two equal ones share a pipe.
type output struct {
	stream *wire.Stream
	turn   *sync.Mutex
	stderr bool
}

func (o output) Write(data []byte) (int, error) {
	o.turn.Lock()
	defer o.turn.Unlock()
	for part := range slices.Chunk(data, wire.MaxOutput) {
		if err := wire.Send(o.stream, wire.Reply{More: true, Output: part, Stderr: o.stderr}); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (r *relay) listen() (wire.Reply, error) {
	socket, port, err := r.box.Listen()
	if err != nil {
		return wire.Reply{}, err
	}
	defer socket.Close()
	listener, err := net.FileListener(socket)
	if err != nil {
		return wire.Reply{}, err
	}
	r.listeners.Store(port, listener)
	return wire.Reply{Port: port}, nil
}

// accept makes stream the next connection to a port.
func (r *relay) accept(stream *wire.Stream, port int) {
	defer stream.Close()
	found, _ := r.listeners.Load(port)
	listener, ok := found.(*net.TCPListener)
	if !ok {
		return
	}
	conn, err := listener.AcceptTCP()
	if err != nil {
		return
	}
	_ = wire.Send(stream, wire.Reply{}) // if this fails, so does Join
	wire.Join(stream, conn)
}

func sendChanges(stream *wire.Stream, changes []change.Change) error {
	out := bufio.NewWriterSize(stream, 64<<10)
	for _, c := range changes {
		if err := sendChange(out, c); err != nil {
			_ = out.Flush() // so that the error does not arrive in the middle of a message
			return err
		}
	}
	return out.Flush()
}

func sendChange(out io.Writer, c change.Change) error {
	header := wire.Reply{More: true, Change: wire.Change{
		Op: c.Op, Path: c.Path, Target: c.Target, Mode: c.Mode, Size: c.Size,
		Modified: wire.TimeOf(c.Modified), Emptied: c.Emptied, Propose: c.Propose,
	}}
	if c.Op != change.Write {
		return wire.Send(out, header)
	}
	content, err := c.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := wire.Send(out, header); err != nil {
		return err
	}
	_, err = io.CopyN(out, content, c.Size)
	return err
}
