package mailtest

import (
	"bufio"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
)

// Scripted is a server on loopback that misbehaves as no real one will on request.
type Scripted struct {
	// Address is its host:port.
	Address string

	mu    sync.Mutex
	heard strings.Builder
}

// HangUp is the answer that closes the connection.
const HangUp = "\x00"

// NewScripted greets each client, and answers each of its lines. An empty
// greeting or answer says nothing.
func NewScripted(t testing.TB, greeting string, answer func(line string) string) *Scripted {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	s := &Scripted{Address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn, greeting, answer)
		}
	}()
	return s
}

func (s *Scripted) serve(conn net.Conn, say string, answer func(string) string) {
	defer conn.Close()
	for lines := bufio.NewScanner(conn); say != HangUp; say = answer(lines.Text()) {
		if say != "" {
			_, _ = io.WriteString(conn, say+"\r\n") // a client that has gone ends the scan
		}
		if !lines.Scan() {
			return
		}
		s.mu.Lock()
		s.heard.WriteString(lines.Text() + "\n")
		s.mu.Unlock()
	}
}

// Heard gives every line that clients have sent.
func (s *Scripted) Heard() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heard.String()
}

// NewScriptedSMTP takes every login and mail, except that it gives the answers
// listed to the lines that start with their keys. The key "." is the final dot.
func NewScriptedSMTP(t testing.TB, answers map[string]string) *Scripted {
	usual := map[string]string{
		"EHLO ": "250-mail.test\r\n250 AUTH PLAIN XOAUTH2", "AUTH ": "235 ok", "MAIL FROM": "250 ok", "RCPT TO": "250 ok",
		"DATA": "354 go on", ".": "250 ok", "QUIT": "221 bye", "STARTTLS": "502 no", "*": "501 given up",
	}
	return NewScripted(t, "220 mail.test", func(line string) string {
		for _, table := range []map[string]string{answers, usual} {
			for start, answer := range table {
				if strings.HasPrefix(line, start) {
					return answer
				}
			}
		}
		return ""
	})
}
