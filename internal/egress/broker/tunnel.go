package broker

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

const tlsHandshake = 0x16 // the first byte that a TLS client sends

// connect answers CONNECT. What follows must be TLS for that very host, or
// HTTP. It returns an error only while the client can still be told.
func (p *proxy) connect(w http.ResponseWriter, r *http.Request) error {
	target, err := p.admit("https", r.Host)
	if err != nil {
		return err
	}
	var host net.Conn // stays nil if the proxy has to read the requests
	if p.check == nil && !lendsTo(p.lender.loans, target) {
		if host, err = p.dial(r.Context(), "tcp", target.String()); err != nil {
			return fmt.Errorf("%s cannot be reached: %w", target, err)
		}
		defer host.Close()
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	client := &replayed{conn, buffered.Reader}
	if err := p.carry(client, buffered.Reader, host, target); err != nil {
		p.report(fmt.Sprintf("the connection to %s was ended: %v", target, err))
		_ = client.Close()
	}
	return nil
}

// carry owns client unless it returns an error.
func (p *proxy) carry(client net.Conn, ahead *bufio.Reader, host net.Conn, target site) error {
	_ = client.SetDeadline(time.Now().Add(p.limits.greeting))
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n") // a failure shows in the read
	first, err := ahead.Peek(1)
	switch {
	case err != nil:
		_ = client.Close() // browsers open connections that they never use
		return nil
	case first[0] != tlsHandshake:
		p.serveInside(&opened{client, "http", target})
		return nil
	case host == nil:
		return p.decrypt(client, target)
	}
	name, client := readServerName(client)
	if err := checkServerName(name, target); err != nil {
		return err
	}
	_ = client.SetDeadline(time.Time{})
	return p.splice(client, host)
}

// checkServerName keeps a tunnel from asking a shared front for another of its sites.
func checkServerName(name string, target site) error {
	named, _ := parseSite(name)
	if named == (site{host: target.host}) || name == "" && net.ParseIP(target.host) != nil {
		return nil
	}
	return fmt.Errorf("its TLS handshake names %.80q instead; connect to a host under its own name", name)
}

func (p *proxy) decrypt(client net.Conn, target site) error {
	secure := tls.Server(client, &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"}, SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if err := checkServerName(hello.ServerName, target); err != nil {
				return nil, err
			}
			return p.authority.certificate(target.host)
		},
	})
	if err := secure.HandshakeContext(p.call); err != nil {
		return fmt.Errorf("%w (the program must trust the certificates in $SSL_CERT_FILE)", err)
	}
	p.serveInside(&opened{secure, "https", target})
	return nil
}

// splice copies both ways until the host is done.
func (p *proxy) splice(client, host net.Conn) error {
	sent := make(chan error, 1)
	go func() {
		err := p.limits.copy(host, client)
		if err != nil || closeWrite(host) != nil {
			_ = host.Close()
		}
		sent <- err
	}()
	err := p.limits.copy(client, host)
	if _, silent := errors.AsType[silenceError](err); silent || errors.Is(err, errTooLarge) {
		return err
	}
	_, _ = client.Close(), host.Close()
	if err := <-sent; errors.Is(err, errTooLarge) {
		return err
	}
	return nil // either side may hang up as it likes
}

// readServerName returns the name in a TLS client's hello, and the connection
// as if nothing had been read.
func readServerName(client net.Conn) (name string, unread net.Conn) {
	var hello bytes.Buffer
	_ = tls.Server(mute{&replayed{client, io.TeeReader(client, &hello)}}, &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
			name = info.ServerName
			return nil, io.EOF // that was all there is to learn
		},
	}).Handshake()
	return name, &replayed{client, io.MultiReader(&hello, client)}
}

// replayed is a connection of which some was read ahead.
type replayed struct {
	net.Conn
	from io.Reader
}

func (c *replayed) Read(data []byte) (int, error) { return c.from.Read(data) }

type mute struct{ net.Conn }

func (mute) Write(data []byte) (int, error) { return len(data), nil }

// opened is the inside of a tunnel, whose requests may be for its target alone.
type opened struct {
	net.Conn
	scheme string
	target site
}

func (p *proxy) serveInside(tunnel *opened) {
	_ = tunnel.SetDeadline(time.Time{})
	_ = p.server.Serve(&single{conn: tunnel}) // returns at once, and the connection lives on
}

// single is a listener that has one connection to give.
type single struct {
	conn  net.Conn
	given bool
}

func (s *single) Accept() (net.Conn, error) {
	if s.given {
		return nil, net.ErrClosed
	}
	s.given = true
	return s.conn, nil
}

func (s *single) Addr() net.Addr { return s.conn.LocalAddr() }
func (*single) Close() error     { return nil }
