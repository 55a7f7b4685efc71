package sandboxtest

import (
	"io"
	"testing"

	"albert/internal/sandbox"
)

// Checks is the part of a fixture that a back end's own tests share with the suite.
type Checks struct{ *testing.T }

// Must ends the test at an error.
func (c Checks) Must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// Equal fails the test if two texts differ.
func (c Checks) Equal(got, want string) {
	c.Helper()
	if got != want {
		c.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// Greeter opens a port in box that says "hello" to each connection, until the test ends.
func (c Checks) Greeter(box sandbox.Sandbox) (port int) {
	c.Helper()
	listener, port, err := sandbox.Listener(box)
	c.Must(err)
	c.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, "hello")
			_ = conn.Close()
		}
	}()
	return port
}
