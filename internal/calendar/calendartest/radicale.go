// Package calendartest gives tests calendars on a real Radicale. A test binary
// starts one, on loopback, and it ends when the binary does.
package calendartest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/mail/mailtest"
)

// Password is every user's. It is a mailbox's too, so that one account can have both.
const Password = mailtest.Password

type radicale struct {
	url, dir string
	// alive is never closed: the supervisor sees its end when this process exits.
	alive io.Closer
}

var shared = sync.OnceValues(start)

const supervisor = `cd "$1"
radicale --config settings >log 2>&1 & server=$!
read -r _
kill $server; wait; rm -rf "$1"`

const settings = `[server]
hosts = %s
max_connections = 32
[auth]
type = htpasswd
htpasswd_filename = users
htpasswd_encryption = plain
delay = 0
[rights]
type = owner_only
[storage]
filesystem_folder = collections
`

func start() (*radicale, error) {
	address, err := hometest.ReservedAddress()
	if err != nil {
		return nil, err
	}
	r := &radicale{url: "http://" + address}
	if r.dir, err = os.MkdirTemp("", "calendartest"); err != nil {
		return nil, err
	}
	if err := errors.Join(r.append("settings", fmt.Sprintf(settings, address)), r.append("users", "")); err != nil {
		return nil, err
	}
	command := exec.Command("sh", "-c", supervisor, "calendartest", r.dir)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C must not cut the clean-up short
	if r.alive, err = command.StdinPipe(); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return r, r.await(address)
}

func (r *radicale) await(address string) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
		if log, _ := os.ReadFile(filepath.Join(r.dir, "log")); bytes.Contains(log, []byte("CRITICAL")) || time.Now().After(deadline) {
			return fmt.Errorf("radicale did not start:\n%s", log)
		}
	}
}

func (r *radicale) append(name, text string) error {
	file, err := os.OpenFile(filepath.Join(r.dir, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
