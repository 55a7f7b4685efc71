package browser

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"
)

const (
	maxMessage = 32 << 20
	// answerTime is how long one command may take.
	answerTime = 30 * time.Second
)

var (
	errEnded    = errors.New("the browser ended unexpectedly")
	errGarbled  = errors.New("the browser's answer is malformed or too large")
	errStuck    = errors.New("the page does not respond")
	errRejected = errors.New("the browser rejected a command")
)

// object is the parameters of a command.
type object = map[string]any

// message is a reply or an event of the DevTools protocol.
type message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error          *struct{}
}

// pipe speaks the DevTools protocol: JSON messages, each ended by a NUL. It
// serves one goroutine, and hands on events only while that one waits.
type pipe struct {
	// life ends, with the cause, when the browser does.
	life     context.Context
	commands io.Writer
	messages chan message
	onEvent  func(message) error
	session  string
	lastID   int
}

// receive passes on messages until one cannot be read, and says why.
func (p *pipe) receive(from io.Reader) error {
	scanner := bufio.NewScanner(from)
	scanner.Buffer(nil, maxMessage)
	searched := 0 // keeps a long message linear
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		at := bytes.IndexByte(data[searched:], 0)
		if at < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		at, searched = at+searched, 0
		return at + 1, data[:at], nil
	})
	for scanner.Scan() {
		var m message
		if json.Unmarshal(scanner.Bytes(), &m) != nil {
			return errGarbled
		}
		select {
		case p.messages <- m:
		case <-p.life.Done():
			return errEnded
		}
	}
	if scanner.Err() != nil {
		return errGarbled
	}
	return errEnded
}

// send does not wait for the reply.
func (p *pipe) send(method string, params object) error {
	p.lastID++
	data, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
	}{p.lastID, p.session, method, params})
	if err != nil {
		return err
	}
	if _, err := p.commands.Write(append(data, 0)); err != nil {
		<-p.life.Done()
		return context.Cause(p.life)
	}
	return nil
}

// call decodes the reply into result, unless that is nil.
func (p *pipe) call(ctx context.Context, method string, params object, result any) error {
	if err := p.send(method, params); err != nil {
		return err
	}
	reply, err := p.await(ctx, p.lastID, answerTime)
	switch {
	case err != nil:
		return err
	case reply == nil:
		return errStuck
	case reply.Error != nil:
		return errRejected
	case result != nil && json.Unmarshal(reply.Result, result) != nil:
		return errGarbled
	}
	return nil
}

// pause hands on events for a while.
func (p *pipe) pause(ctx context.Context, duration time.Duration) error {
	_, err := p.await(ctx, -1, duration)
	return err
}

// await gives the reply with that id, or nil once the time is up.
func (p *pipe) await(ctx context.Context, id int, patience time.Duration) (*message, error) {
	expired := time.After(patience)
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-p.life.Done():
			return nil, context.Cause(p.life)
		case <-expired:
			return nil, nil
		case m := <-p.messages:
			if m.ID == id {
				return &m, nil
			}
			if err := p.onEvent(m); err != nil {
				return nil, err
			}
		}
	}
}
