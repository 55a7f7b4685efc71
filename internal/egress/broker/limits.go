package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

const (
	maxHeaderBytes = 256 << 10
	maxCredential  = 16 << 10
)

type limits struct {
	connections int
	// greeting is the time for a TLS handshake or a request's headers.
	greeting time.Duration
	// silence ends a connection to a host on which nothing moves either way.
	silence time.Duration
	// transfer is the most bytes of one reply, unpacked, or of one direction of a tunnel.
	transfer int64
}

var defaultLimits = limits{connections: 256, greeting: 30 * time.Second, silence: 5 * time.Minute, transfer: 4 << 30}

var errTooLarge = errors.New("it passed the size limit of one transfer")

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// copy moves one transfer.
func (l limits) copy(to io.Writer, from io.Reader) error {
	buffer, _ := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	n, err := io.CopyBuffer(struct{ io.Writer }{to}, io.LimitReader(from, l.transfer+1), buffer[:])
	if n > l.transfer {
		return fmt.Errorf("%w, %d MB", errTooLarge, l.transfer>>20)
	}
	return err
}

// leashed is a connection that ends with its call, or when it stays silent.
type leashed struct {
	net.Conn
	silence time.Duration // zero for no limit
	release func()
}

func leash(call context.Context, conn net.Conn, silence time.Duration, closed func()) *leashed {
	forget := context.AfterFunc(call, func() { _ = conn.Close() })
	return &leashed{Conn: conn, silence: silence, release: sync.OnceFunc(func() { forget(); closed() })}
}

func (c *leashed) Read(data []byte) (int, error) {
	c.extend()
	n, err := c.Conn.Read(data)
	if c.silence > 0 && errors.Is(err, os.ErrDeadlineExceeded) {
		err = silenceError(c.silence)
	}
	return n, err
}

func (c *leashed) Write(data []byte) (int, error) {
	c.extend()
	return c.Conn.Write(data)
}

func (c *leashed) extend() {
	if c.silence > 0 {
		_ = c.SetDeadline(time.Now().Add(c.silence)) // fails only once closed
	}
}

// CloseWrite tells the other end that no more is coming.
func (c *leashed) CloseWrite() error { return closeWrite(c.Conn) }

func (c *leashed) Close() error {
	c.release()
	return c.Conn.Close()
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

type silenceError time.Duration

func (e silenceError) Error() string { return "it was silent for " + time.Duration(e).String() }

// entrance accepts only so many connections at once; the rest wait their turn.
type entrance struct {
	net.Listener
	call  context.Context
	seats chan struct{}
}

func (e entrance) Accept() (net.Conn, error) {
	select {
	case e.seats <- struct{}{}:
	case <-e.call.Done():
		return nil, net.ErrClosed
	}
	conn, err := e.Listener.Accept()
	if err != nil {
		<-e.seats
		return nil, err
	}
	return leash(e.call, conn, 0, func() { <-e.seats }), nil
}
