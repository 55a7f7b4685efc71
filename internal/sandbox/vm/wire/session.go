// Package wire is what Albert and a virtual machine say to each other: streams
// over one connection, and the messages on them.
//
// Only the host opens streams, and each holds a bounded number of unread bytes,
// so nothing that a guest sends can make the host keep more than it chose to.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// ErrViolation means that the other side sent what no honest one would.
var ErrViolation = errors.New("the virtual machine broke the protocol")

// ErrSilent means that not even a pulse arrived in time.
var ErrSilent = errors.New("the virtual machine stopped answering")

// A frame is a kind, a stream's number and a size. Only data has a body.
const (
	frameOpen   byte = iota + 1
	frameData        // size bytes follow
	frameCredit      // the sender has read size more bytes
	frameFinish      // the sender will write no more
	frameClose       // nor read
	framePulse       // the guest is alive

	headerSize = 9
	maxFrame   = 64 << 10
	window     = 256 << 10 // the most unread bytes in one stream
	pulseEvery = 5 * time.Second
)

// Session is one end of a connection. It lasts until a read fails, so closing
// the connection ends it, with all its streams.
type Session struct {
	conn    io.ReadWriter
	handle  func(*Stream) // nil on the host
	writing sync.Mutex

	mu      sync.Mutex // guards what follows
	streams map[uint32]*Stream
	last    uint32
	err     error
}

// Host starts the host's end. It calls lost, perhaps more than once, when the
// connection fails, or the guest breaks the protocol or is silent for too long.
func Host(conn io.ReadWriter, silence time.Duration, lost func(error)) *Session {
	s := &Session{conn: conn, streams: map[uint32]*Stream{}}
	go func() {
		timer := time.AfterFunc(silence, func() { lost(ErrSilent) })
		defer timer.Stop()
		err := s.receive(func() { timer.Reset(silence) })
		lost(err) // first, so that whoever a stream wakes finds the reason
		s.fail(err)
	}()
	return s
}

// Guest runs handle, in a goroutine of its own, for each stream that the host
// opens. It returns when the connection ends.
func Guest(conn io.ReadWriter, handle func(*Stream)) error {
	s := &Session{conn: conn, handle: handle, streams: map[uint32]*Stream{}}
	go func() {
		for time.Sleep(pulseEvery); s.send(framePulse, 0, 0, nil) == nil; {
			time.Sleep(pulseEvery)
		}
	}()
	err := s.receive(func() {})
	s.fail(err)
	return err
}

// Open starts a stream, and sends its request. The caller closes it.
func (s *Session) Open(request Request) (*Stream, error) {
	s.mu.Lock()
	if s.err != nil {
		defer s.mu.Unlock()
		return nil, s.err
	}
	s.last++
	stream := s.add(s.last)
	s.mu.Unlock()
	if err := s.send(frameOpen, stream.id, 0, nil); err != nil {
		return nil, err
	}
	return stream, Send(stream, request)
}

// add needs s.mu.
func (s *Session) add(id uint32) *Stream {
	stream := &Stream{session: s, id: id, credit: window}
	stream.changed.L = &stream.mu
	s.streams[id] = stream
	return stream
}

func (s *Session) send(kind byte, id uint32, size int, body []byte) error {
	frame := append(make([]byte, 0, headerSize+len(body)), kind)
	frame = binary.BigEndian.AppendUint32(frame, id)
	frame = binary.BigEndian.AppendUint32(frame, uint32(size))
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.conn.Write(append(frame, body...))
	return err
}

// receive never writes and never waits for a stream, so one stream cannot stall another.
func (s *Session) receive(heard func()) error {
	in := bufio.NewReaderSize(s.conn, maxFrame)
	var header [headerSize]byte
	buffer := make([]byte, maxFrame)
	for {
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return err
		}
		kind, id, size := header[0], binary.BigEndian.Uint32(header[1:]), binary.BigEndian.Uint32(header[5:])
		var body []byte
		if kind == frameData {
			if size > maxFrame {
				return fmt.Errorf("%w: a frame of %d bytes", ErrViolation, size)
			}
			body = buffer[:size]
			if _, err := io.ReadFull(in, body); err != nil {
				return err
			}
		}
		heard()
		if err := s.route(kind, id, size, body); err != nil {
			return err
		}
	}
}

func (s *Session) route(kind byte, id, size uint32, body []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch stream := s.streams[id]; {
	case kind == framePulse:
		return nil
	case kind == frameOpen && s.handle != nil:
		s.last = max(s.last, id)
		go s.handle(s.add(id))
		return nil
	case kind < frameData || kind > frameClose:
		return fmt.Errorf("%w: a frame of kind %d", ErrViolation, kind)
	case id > s.last:
		return fmt.Errorf("%w: a stream that was never opened", ErrViolation)
	case stream == nil:
		return nil // it was closed while this was on its way
	default:
		return stream.deliver(kind, size, body)
	}
}

func (s *Session) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF // or a stream's reader would take it for the end
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
	for _, stream := range s.streams {
		stream.stop(err)
	}
}
