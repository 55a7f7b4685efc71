// Package mail reads an account over IMAP and sends through SMTP. What other
// people wrote, headers included, is parsed only in a confined child.
package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"albert/internal/account"
	"albert/internal/egress"
	"albert/internal/hostname"
	"albert/internal/visible"
)

// Client reaches one account's servers. Each operation has a connection of its
// own, so a Client is safe for concurrent use and needs no closing.
type Client struct {
	*account.Account
	limits limits
	// Tests replace these to try TLS on loopback.
	roots    *x509.CertPool
	security func(hostPort string, local bool) security
}

// limits bound one connection.
type limits struct {
	stall, total time.Duration
	bytes        int64
}

// NewClient does no I/O.
func NewClient(a *account.Account) *Client {
	return &Client{Account: a, security: securityOf, limits: limits{time.Minute, 5 * time.Minute, maxReadBytes + 8<<20}}
}

// Check logs in to each mail server of the account, and sends nothing.
func (c *Client) Check(ctx context.Context) error {
	if c.IMAP == "" {
		return nil
	}
	err := c.withIMAP(ctx, func(s session) error {
		_, err := s.examine(inbox)
		return err
	})
	if err != nil || c.SMTP == "" {
		return err
	}
	return c.withSMTP(ctx, nil)
}

type security uint8

const (
	startTLS security = iota
	implicitTLS
	inClear
)

// securityOf never depends on what a server offers, so no one can talk it down.
func securityOf(hostPort string, local bool) security {
	switch host, port, _ := net.SplitHostPort(hostPort); {
	case port == "993" || port == "465":
		return implicitTLS
	case local && hostname.IsLoopback(host):
		return inClear
	}
	return startTLS
}

// connect runs talk on a bounded connection. If upgrade is not nil, talk must
// start TLS with it before anything else.
func (c *Client) connect(ctx context.Context, hostPort string, talk func(conn net.Conn, upgrade *tls.Config) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.limits.total, fmt.Errorf("%s took more than %v; try again later", hostPort, c.limits.total))
	defer cancel()
	raw, err := egress.Dial(ctx, hostPort)
	if err != nil {
		return fmt.Errorf("cannot reach the mail server %s: %w", hostPort, err)
	}
	defer raw.Close()
	context.AfterFunc(ctx, func() { _ = raw.Close() })

	conn := &boundedConn{Conn: raw, name: hostPort, limits: c.limits}
	host, _, _ := net.SplitHostPort(hostPort)
	config := &tls.Config{ServerName: host, RootCAs: c.roots, MinVersion: tls.VersionTLS12}
	switch c.security(hostPort, egress.Local(raw)) {
	case inClear:
		err = talk(conn, nil)
	case implicitTLS:
		secured := tls.Client(conn, config)
		if err = secured.Handshake(); err != nil {
			return noTLS(hostPort, err)
		}
		err = talk(secured, nil)
	default:
		err = talk(conn, config)
	}
	switch breach := conn.breach.Load(); {
	case err == nil:
		return nil
	case breach != nil:
		return *breach
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}

func noTLS(hostPort string, err error) error {
	return fmt.Errorf("no verified TLS connection to %s could be made, so no credential was sent (%s); check its name and port", hostPort, quoted(err))
}

// quoted bounds an error that may hold a server's words.
func quoted(err error) string { return visible.Clip(visible.Line(err.Error()), 200) }

// boundedConn fails once its server falls silent or says too much.
type boundedConn struct {
	net.Conn
	name   string
	limits limits
	read   atomic.Int64
	breach atomic.Pointer[error]
}

func (b *boundedConn) Read(p []byte) (int, error) {
	if b.read.Load() > b.limits.bytes {
		return 0, b.breached(fmt.Errorf("%s sent more than %d MB, so Albert hung up", b.name, b.limits.bytes>>20))
	}
	n, err := b.timed(b.Conn.Read, p)
	b.read.Add(int64(n))
	return n, err
}

func (b *boundedConn) Write(p []byte) (int, error) { return b.timed(b.Conn.Write, p) }

// timed moves both deadlines, since a reader waits all through a long upload.
func (b *boundedConn) timed(transfer func([]byte) (int, error), p []byte) (int, error) {
	if breach := b.breach.Load(); breach != nil {
		return 0, *breach // the IMAP library reads on after an error
	}
	_ = b.SetDeadline(time.Now().Add(b.limits.stall)) // fails only where the transfer will
	n, err := transfer(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = b.breached(fmt.Errorf("%s was silent for %v; try again later", b.name, b.limits.stall))
	}
	return n, err
}

func (b *boundedConn) breached(err error) error {
	b.breach.CompareAndSwap(nil, &err)
	return err
}

// The IMAP library's own deadlines leave some waits unbounded, and are ignored.
func (*boundedConn) SetReadDeadline(time.Time) error  { return nil }
func (*boundedConn) SetWriteDeadline(time.Time) error { return nil }
