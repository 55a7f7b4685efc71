package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"albert/internal/change"
	"albert/internal/home/hometest"
)

func frame(kind byte, id uint32, size int, body ...byte) []byte {
	return append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte{kind}, id), uint32(size)), body...)
}

// hear has a host open stream 1 and then hear data. It returns how much the stream holds, and what ended the session.
func hear(data []byte) (int, error) {
	fromGuest, guest := io.Pipe()
	defer fromGuest.Close()
	lost := make(chan error, 1)
	session := Host(struct {
		io.Reader
		io.Writer
	}{fromGuest, io.Discard}, time.Hour, func(err error) { lost <- err })
	stream := hometest.Value(session.Open(Request{}))
	go func() {
		_, _ = guest.Write(data)
		_ = guest.Close()
	}()
	err := <-lost
	held, _ := io.ReadAll(stream)
	return len(held), err
}

func hostileFrames() map[string][]byte {
	return map[string][]byte{
		"a frame of 65537 bytes":   frame(frameData, 1, maxFrame+1),
		"more data than was asked": bytes.Repeat(frame(frameData, 1, maxFrame, make([]byte, maxFrame)...), window/maxFrame+1),
		"credit for data":          frame(frameCredit, 1, window),
		"a frame of kind 1":        frame(frameOpen, 2, 0),
		"a frame of kind 99":       frame(99, 1, 0),
		"never opened":             frame(frameData, 2, 1, 'x'),
	}
}

func TestHostileFramesEndTheSession(t *testing.T) {
	for want, data := range hostileFrames() {
		if _, err := hear(data); !errors.Is(err, ErrViolation) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %s", err, want)
		}
	}
}

func FuzzFrames(f *testing.F) {
	for _, data := range hostileFrames() {
		f.Add(data[:min(len(data), 100)])
	}
	f.Add(slices.Concat(frame(framePulse, 0, 0), frame(frameData, 1, 2, 'h', 'i'), frame(frameFinish, 1, 0), frame(frameClose, 1, 0)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if held, err := hear(data); held > min(window, len(data)) || err == nil {
			t.Errorf("the stream held %d bytes, and the session ended with %v", held, err)
		}
	})
}

func sampleReply() Reply {
	return Reply{
		More: true, Output: []byte{0, 0xff}, Code: -1, Names: []string{"caf\xe9", ""},
		Change: Change{Op: change.Write, Path: "/w/\xff", Mode: 0o644, Size: 1<<63 - 1, Modified: Time{-1, 5}},
	}
}

func roundTrip[T any](t *testing.T, message T) {
	var data bytes.Buffer
	hometest.Must(t, Send(&data, message))
	if back, err := Receive[T](&data, FromHost); err != nil || !reflect.DeepEqual(back, message) || data.Len() > 0 {
		t.Errorf("sent %+v, got %+v, %v", message, back, err)
	}
}

func TestMessagesSurviveTheTrip(t *testing.T) {
	roundTrip(t, sampleReply())
	roundTrip(t, Answer{Entries: []Entry{{Name: "a", Inode: 1<<64 - 1, UID: 1<<32 - 1}, {}}})
	roundTrip(t, Request{Op: Create, Claim: Claim{Owner: Owner{Groups: []int{1, 2}}, Shares: []Share{{Pinned, "/x"}}}})
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	type message struct {
		Names []string
		Mode  uint32
	}
	for name, body := range map[string][]byte{
		"cut short":          {0},
		"with bytes to come": {0, 0, 0},
		"a huge list":        binary.AppendVarint(nil, 1<<60),
		"a negative length":  binary.AppendVarint(nil, -1),
		"a number too large": binary.AppendVarint([]byte{0}, 1<<32),
		"too long":           append(binary.AppendVarint(nil, FromGuest), make([]byte, FromGuest+1)...),
	} {
		data := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
		if _, err := Receive[message](bytes.NewReader(data), FromGuest); !errors.Is(err, ErrViolation) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzMessages(f *testing.F) {
	for _, message := range []any{sampleReply(), Reply{}, Query{Verb: Read, Path: "/file", Size: 10}} {
		var data bytes.Buffer
		hometest.Must(f, Send(&data, message))
		f.Add(data.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if reply, err := Receive[Reply](bytes.NewReader(data), FromGuest); err == nil {
			roundTrip(t, reply)
		}
		if query, err := Receive[Query](bytes.NewReader(data), FromGuest); err == nil {
			roundTrip(t, query)
		}
	})
}
