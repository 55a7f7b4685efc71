package home

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
)

// maxSocketPath is the longest path that a socket address holds.
const maxSocketPath = len(syscall.RawSockaddrUnix{}.Path) - 1

// Listen listens on a Unix socket that only its owner can use. It replaces a
// socket that nobody answers on. Closing the listener removes the socket.
func Listen(socket string) (net.Listener, error) {
	if err := removeStale(socket); err != nil {
		return nil, err
	}
	inner, err := withAddress(socket, func(address string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
	})
	if err != nil {
		return nil, fmt.Errorf("listen on %s: %w", socket, err)
	}
	inner.SetUnlinkOnClose(false) // Its address may have been a short-lived alias.
	l := &listener{UnixListener: inner, remove: sync.OnceFunc(func() { _ = os.Remove(socket) })}
	if err := os.Chmod(socket, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Dial connects to a socket that Listen made.
func Dial(ctx context.Context, socket string) (net.Conn, error) {
	return withAddress(socket, func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}

type listener struct {
	*net.UnixListener
	remove func()
}

func (l *listener) Close() error {
	l.remove()
	return l.UnixListener.Close()
}

func removeStale(socket string) error {
	info, err := os.Lstat(socket)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s is not a socket; move it away", socket)
	}
	if conn, err := Dial(context.Background(), socket); err == nil {
		_ = conn.Close()
		return fmt.Errorf("listen on %s: %w", socket, ErrLocked)
	}
	return os.Remove(socket)
}

// withAddress calls use with a name for the socket that fits a socket address.
// A long path is reached through a descriptor of its folder.
func withAddress[T any](socket string, use func(address string) (T, error)) (T, error) {
	if len(socket) <= maxSocketPath {
		return use(socket)
	}
	var none T
	if runtime.GOOS != "linux" {
		return none, fmt.Errorf("its path is over %d bytes; set ALBERT_HOME to a shorter one", maxSocketPath)
	}
	dir, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return none, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(socket)))
}
