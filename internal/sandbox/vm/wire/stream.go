package wire

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"sync"
)

// Stream is an ordered flow of bytes each way. One goroutine may read while another writes.
type Stream struct {
	session *Session
	id      uint32

	mu                sync.Mutex // guards what follows
	changed           sync.Cond
	unread            bytes.Buffer
	owed              int // bytes that were read, but not yet credited
	credit            int // bytes that may be written
	readErr, writeErr error
}

func (s *Stream) deliver(kind byte, size uint32, body []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	switch kind {
	case frameData:
		if s.unread.Len()+s.owed+len(body) > window {
			return fmt.Errorf("%w: more data than was asked for", ErrViolation)
		}
		s.unread.Write(body)
	case frameCredit:
		if int64(size) > int64(window-s.credit) {
			return fmt.Errorf("%w: credit for data that was never sent", ErrViolation)
		}
		s.credit += int(size)
	case frameClose:
		s.writeErr = io.ErrClosedPipe
		fallthrough
	case frameFinish:
		s.readErr = cmp.Or(s.readErr, io.EOF)
	}
	return nil
}

func (s *Stream) stop(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readErr, s.writeErr = cmp.Or(s.readErr, err), cmp.Or(s.writeErr, err)
	s.changed.Broadcast()
}

func (s *Stream) Read(into []byte) (int, error) {
	s.mu.Lock()
	for s.unread.Len() == 0 && s.readErr == nil {
		s.changed.Wait()
	}
	if s.unread.Len() == 0 {
		defer s.mu.Unlock()
		return 0, s.readErr
	}
	n, _ := s.unread.Read(into)
	repay := 0
	if s.owed += n; s.owed >= window/2 {
		repay, s.owed = s.owed, 0
	}
	s.mu.Unlock()
	if repay > 0 {
		_ = s.session.send(frameCredit, s.id, repay, nil) // a lost connection fails a later read
	}
	return n, nil
}

func (s *Stream) Write(data []byte) (written int, err error) {
	for written < len(data) {
		n, err := s.reserve(min(len(data)-written, maxFrame))
		if err == nil {
			err = s.session.send(frameData, s.id, n, data[written:written+n])
		}
		if err != nil {
			return written, err
		}
		written += n
	}
	return written, nil
}

func (s *Stream) reserve(most int) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.credit == 0 && s.writeErr == nil {
		s.changed.Wait()
	}
	n := min(most, s.credit)
	s.credit -= n
	return n, s.writeErr
}

// CloseWrite lets the other side read to the end, and still answer.
func (s *Stream) CloseWrite() error { return s.session.send(frameFinish, s.id, 0, nil) }

// Close ends both directions. The other side can still read what was written.
func (s *Stream) Close() error {
	s.session.mu.Lock()
	delete(s.session.streams, s.id)
	s.session.mu.Unlock()
	s.stop(io.ErrClosedPipe)
	return s.session.send(frameClose, s.id, 0, nil)
}

// Socket is a connection whose directions end separately.
type Socket interface {
	io.ReadWriteCloser
	CloseWrite() error
}

// Join copies both ways until both have ended or one fails, and closes both sides.
func Join(a, b Socket) {
	closeBoth := sync.OnceFunc(func() { _, _ = a.Close(), b.Close() })
	defer closeBoth()
	var copying sync.WaitGroup
	for _, pair := range [][2]Socket{{a, b}, {b, a}} {
		copying.Go(func() {
			if _, err := io.Copy(pair[0], pair[1]); err != nil || pair[0].CloseWrite() != nil {
				closeBoth()
			}
		})
	}
	copying.Wait()
}
