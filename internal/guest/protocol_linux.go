package guest

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Name is the guest's argv[0]. Its connection to the host is descriptor 3.
const Name = "albert-guest"

// Request holds exactly one request.
type Request struct {
	Prepare *Prepare
	Claim   *Claim
	Run     *Run
	// Listen opens a loopback port. Its reply carries the listening socket.
	Listen bool
	// Terminal opens a pseudo-terminal. Its reply carries the master and the device.
	Terminal bool
}

// Prepare mounts what seldom changes from call to call. Its reply carries two
// descriptors: the scratch file system and the sandbox's /proc.
type Prepare struct {
	UID, GID          int
	Home              string
	System, Masks     []string
	Processes, DiskMB int
	// Links are the usual names of system paths. Those that are links are copied.
	Links []string
	// Runsc, if set, is the real path of the program that runs each command on gVisor.
	Runsc string
}

// Claim mounts the owner's folders and cuts the sandbox off from the host.
type Claim struct {
	Dir, Cache                              string
	Workspaces, References, ReadOnly, Masks []string
	// System holds the toolchains that lie inside those folders.
	System []string
	// Pinned maps mount points to read-only folders of the host.
	Pinned map[string]string
	// Work and State are the folders of a sandbox.Lasting.
	Work, State string
}

// Run starts a command. It carries three descriptors: the standard streams.
type Run struct {
	Argv, Env []string
	// Terminal makes standard input the controlling terminal of a new session.
	Terminal bool
}

// Reply answers any request.
type Reply struct {
	Error string
	Code  int
	Port  int
	// Broken says that gVisor failed, maybe halfway through the command.
	Broken bool
	// Crowded says that the command passed the process limit inside gVisor.
	Crowded bool
}

const maxDescriptors = 3

// Conn carries messages and descriptors between host and guest. It uses gob
// because JSON would alter file names that are not UTF-8, and so unmask them.
type Conn struct {
	socket  *socket
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// NewConn takes over one end of a socket pair.
func NewConn(fd int) (*Conn, error) {
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	file := os.NewFile(uintptr(fd), "guest connection")
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	s := &socket{file: file, raw: raw}
	return &Conn{socket: s, encoder: gob.NewEncoder(s), decoder: gob.NewDecoder(s)}, nil
}

// Send writes one message. The descriptors stay the caller's.
func (c *Conn) Send(message any, descriptors ...int) error {
	c.socket.outgoing = descriptors
	return c.encoder.Encode(message)
}

// Receive reads one message. The caller owns the descriptors that came with it.
func (c *Conn) Receive(message any) ([]int, error) {
	err := c.decoder.Decode(message)
	descriptors := c.socket.incoming
	c.socket.incoming = nil
	return descriptors, err
}

// Close ends the connection, and any Send or Receive under way.
func (c *Conn) Close() error { return c.socket.file.Close() }

// socket is a byte stream on which descriptors ride along.
type socket struct {
	file               *os.File
	raw                syscall.RawConn
	incoming, outgoing []int
}

func (s *socket) Write(data []byte) (n int, err error) {
	var rights []byte
	if len(s.outgoing) > 0 {
		rights, s.outgoing = unix.UnixRights(s.outgoing...), nil
	}
	waitErr := s.raw.Write(func(fd uintptr) bool {
		for n < len(data) {
			var sent int
			if sent, err = unix.SendmsgN(int(fd), data[n:], rights, nil, unix.MSG_NOSIGNAL); err != nil {
				return !errors.Is(err, unix.EAGAIN)
			}
			n, rights = n+sent, nil
		}
		return true
	})
	return n, errors.Join(waitErr, err)
}

func (s *socket) Read(data []byte) (n int, err error) {
	rights := make([]byte, unix.CmsgSpace(4*maxDescriptors))
	var size int
	waitErr := s.raw.Read(func(fd uintptr) bool {
		n, size, _, _, err = unix.Recvmsg(int(fd), data, rights, unix.MSG_CMSG_CLOEXEC)
		return !errors.Is(err, unix.EAGAIN)
	})
	switch {
	case waitErr != nil || err != nil:
		return 0, errors.Join(waitErr, err)
	case n == 0:
		return 0, io.EOF
	case size == 0:
		return n, nil
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if err != nil {
		return n, err
	}
	s.incoming, err = unix.ParseUnixRights(&messages[0])
	return n, err
}
