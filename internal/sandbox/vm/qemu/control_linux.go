package qemu

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// control speaks QMP, QEMU's management protocol. It is closed before anything
// of the owner's enters the machine.
type control struct {
	socket  *os.File
	replies *json.Decoder
}

type object = map[string]any

// result is the part of QEMU's answers that matters here.
type result struct {
	Status string
	Reason string `json:"error-desc"`
}

// call sends one command, with the descriptors, and waits for its answer.
func (c *control) call(command string, arguments object, descriptors ...int) (result, error) {
	request, err := json.Marshal(struct {
		Execute   string `json:"execute"`
		Arguments object `json:"arguments,omitempty"`
	}{command, arguments})
	if err == nil {
		err = c.send(request, descriptors)
	}
	for err == nil {
		var reply struct { // has neither if it is the greeting or an event
			Return *result
			Error  *struct{ Desc string }
		}
		if err = c.replies.Decode(&reply); reply.Error != nil {
			return result{}, fmt.Errorf("QEMU refused %s: %s", command, reply.Error.Desc)
		} else if err == nil && reply.Return != nil {
			return *reply.Return, nil
		}
	}
	return result{}, fmt.Errorf("QEMU did not answer %s: %w", command, err)
}

func (c *control) send(request []byte, descriptors []int) error {
	raw, err := c.socket.SyscallConn()
	if err != nil {
		return err
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = unix.UnixRights(descriptors...)
	}
	// One short request at a time always fits in the socket's buffer.
	if closed := raw.Control(func(fd uintptr) { err = unix.Sendmsg(int(fd), request, rights, nil, unix.MSG_NOSIGNAL) }); closed != nil {
		return closed
	}
	return err
}

// save pauses the machine and writes out the state of its devices.
func (c *control) save(state io.Writer) error {
	return c.migrate("migrate", func(pipe *os.File) error {
		_, err := io.Copy(state, pipe)
		return err
	})
}

// load is the reverse of save, and lets the machine run.
func (c *control) load(state io.Reader) error {
	err := c.migrate("migrate-incoming", func(pipe *os.File) error {
		_, err := io.Copy(pipe, state)
		return err
	})
	if err == nil {
		_, err = c.call("cont", nil)
	}
	return err
}

// migrate has QEMU send or receive a machine, less its memory, and has transfer serve the other end.
func (c *control) migrate(command string, transfer func(*os.File) error) error {
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer ours.Close()
	defer theirs.Close()
	for _, step := range []struct {
		command     string
		arguments   object
		descriptors []int
	}{
		{command: "qmp_capabilities"},
		{command: "stop"},
		{command: "migrate-set-capabilities", arguments: object{"capabilities": []object{{"capability": "x-ignore-shared", "state": true}}}},
		{command: "getfd", arguments: object{"fdname": "state"}, descriptors: []int{int(theirs.Fd())}},
		{command: command, arguments: object{"uri": "fd:state"}},
	} {
		if _, err := c.call(step.command, step.arguments, step.descriptors...); err != nil {
			return err
		}
	}
	_ = theirs.Close() // so that the transfer ends if QEMU does
	if err := transfer(ours); err != nil {
		return err
	}
	_ = ours.Close() // so that QEMU does not wait for the rest of a state that was cut short
	for ; ; time.Sleep(time.Millisecond) {
		switch progress, err := c.call("query-migrate", nil); {
		case err != nil, progress.Status == "completed":
			return err
		case progress.Status == "failed":
			return fmt.Errorf("QEMU failed to %s: %s", command, progress.Reason)
		}
	}
}

// socketPair returns a connection. Closing our end interrupts its reads and writes.
func socketPair() (ours, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(pair[0]), name), os.NewFile(uintptr(pair[1]), name), nil
}
