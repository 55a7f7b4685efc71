package seatbelt

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"slices"

	"golang.org/x/net/netutil"

	"albert/internal/home"
)

const maxConnections = 256

// Listen cannot hand over the port itself: a Mac has one loopback, where any
// program could use the call's hosts and credentials. The caller gets a private
// Unix socket, to which only the command's own connections are passed.
func (b *box) Listen() (*os.File, int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return nil, 0, err
	}
	socket, port, err := b.listen(fmt.Sprint(b.call, "/port", len(b.ports)))
	if err != nil {
		return nil, 0, fmt.Errorf("open a port for the sandbox: %w", err)
	}
	b.ports = append(b.ports, port)
	return socket, port, nil
}

func (b *box) listen(path string) (*os.File, int, error) {
	private, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	if err != nil {
		return nil, 0, err
	}
	private.SetUnlinkOnClose(false)
	defer private.Close()
	public, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, 0, err
	}
	context.AfterFunc(b.life, func() { _ = public.Close() })
	go func() {
		limited := netutil.LimitListener(public, maxConnections)
		for conn, err := limited.Accept(); err == nil; conn, err = limited.Accept() {
			go b.relay(conn, path)
		}
	}()
	socket, err := private.File()
	return socket, portOf(public.Addr()), err
}

func (b *box) relay(from net.Conn, path string) {
	defer from.Close()
	defer context.AfterFunc(b.life, func() { _ = from.Close() })()
	if !b.made(from) {
		return
	}
	to, err := home.Dial(b.life, path)
	if err != nil {
		return
	}
	defer to.Close()
	go func() {
		_, _ = io.Copy(to, from)
		if half, ok := to.(*net.UnixConn); ok {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(from, to)
}

// made reports whether one of the command's processes holds the other end.
func (b *box) made(conn net.Conn) bool {
	// Another address can have the same port as one of the command's connections.
	if peer, ok := conn.RemoteAddr().(*net.TCPAddr); !ok || !peer.IP.Equal(net.IPv4(127, 0, 0, 1)) {
		return false
	}
	pids, _ := b.members() // with no list, nobody is let in
	return slices.ContainsFunc(pids, func(pid int) bool {
		return b.kernel.connected(pid, portOf(conn.RemoteAddr()), portOf(conn.LocalAddr()))
	})
}

func portOf(address net.Addr) int {
	if tcp, ok := address.(*net.TCPAddr); ok {
		return tcp.Port
	}
	return 0
}
