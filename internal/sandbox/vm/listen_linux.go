package vm

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"albert/internal/home"
	"albert/internal/sandbox/vm/wire"
)

// maxConnections is how many connections to one port are relayed at once. Others wait in the guest.
const maxConnections = 128

func (b *box) Listen() (*os.File, int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return nil, 0, err
	}
	reply, err := b.ask(wire.Listen)
	if err != nil {
		return nil, 0, fmt.Errorf("open a port in the sandbox: %w", err)
	}
	if reply.Port < 1 || reply.Port > 65535 {
		return nil, 0, b.kill(fmt.Errorf("%w: the port %d", wire.ErrViolation, reply.Port))
	}
	socket, handle, err := namelessSocket()
	if err != nil {
		return nil, 0, fmt.Errorf("open a port in the sandbox: %w", err)
	}
	go b.forward(reply.Port, handle)
	return socket, reply.Port, nil
}

// namelessSocket listens where only the holder of handle can connect: the
// socket's name is gone, so no other program can reach what is served there.
func namelessSocket() (socket, handle *os.File, err error) {
	dir, err := os.MkdirTemp("", "albert-port-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	folder, err := os.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	defer folder.Close()
	name := byDescriptor(folder) + "/socket" // short, however long the folder's path
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: name})
	if err != nil {
		return nil, nil, err
	}
	defer listener.Close()
	if handle, err = os.OpenFile(name, unix.O_PATH, 0); err != nil {
		return nil, nil, err
	}
	if socket, err = listener.File(); err != nil {
		return nil, nil, errors.Join(err, handle.Close())
	}
	return socket, handle, nil
}

func byDescriptor(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

// forward relays each connection to the guest's port, for as long as the machine lives.
func (b *box) forward(port int, handle *os.File) {
	defer handle.Close()
	slots := make(chan struct{}, maxConnections)
	for {
		select {
		case slots <- struct{}{}:
		case <-b.life.Done():
			return
		}
		stream, err := b.session.Open(wire.Request{Op: wire.Accept, Port: port})
		if err == nil {
			_, err = receive(stream)
		}
		if err != nil {
			b.lose(err)
			return
		}
		conn, _ := home.Dial(b.life, byDescriptor(handle))
		go func() {
			defer func() { <-slots }()
			ours, connected := conn.(wire.Socket)
			if !connected { // the caller has stopped listening
				_ = stream.Close()
				return
			}
			defer context.AfterFunc(b.life, func() { _ = ours.Close() })()
			wire.Join(stream, ours)
		}()
	}
}
