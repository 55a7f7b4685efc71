package provider

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
)

// maxStreamBytes bounds a reply on the wire, where each token has an envelope.
const maxStreamBytes = 64 << 20

// events yields the JSON payloads of a reply, each valid until the next. It goes
// by the first byte, since servers mislabel replies: server-sent events, one
// JSON document and JSON lines all occur.
func events(body io.ReadCloser) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReader(http.MaxBytesReader(nil, body, maxStreamBytes))
		emit := func(event []byte) bool { return yield(event, nil) }
		first, err := firstCharacter(reader)
		switch {
		case err != nil:
		case first == '<':
			err = errWebPage
		case first == '{' || first == '[':
			err = readDocuments(reader, emit)
		default:
			err = readServerSent(reader, emit)
		}
		if _, over := errors.AsType[*http.MaxBytesError](err); over || errors.Is(err, bufio.ErrTooLong) {
			err = errTooLarge
		}
		if err != nil && !errors.Is(err, io.EOF) {
			yield(nil, err)
		}
	}
}

func firstCharacter(reader *bufio.Reader) (rune, error) {
	for {
		r, _, err := reader.ReadRune()
		if err != nil {
			return 0, err
		}
		if r > ' ' && r != '\ufeff' {
			return r, reader.UnreadRune()
		}
	}
}

func readDocuments(reader io.Reader, emit func([]byte) bool) error {
	decoder := json.NewDecoder(reader)
	var document json.RawMessage
	for {
		err := decoder.Decode(&document)
		if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
			return errForeign
		}
		if err != nil || !emit(document) {
			return err
		}
	}
}

func readServerSent(reader io.Reader, emit func([]byte) bool) error {
	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, maxStreamBytes)
	var data []byte
	recognised := false
	for lines.Scan() {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch string(field) {
		case "data", "error": // llama.cpp has sent failures in a field of their own
			if string(field) == "error" {
				value = fmt.Appendf(nil, `{"error":%s}`, value)
			}
			data = append(append(data, value...), '\n')
			recognised = true
		case "", "event", "id", "retry":
			recognised = true
		}
		if len(lines.Bytes()) > 0 {
			continue
		}
		if event := bytes.TrimSpace(data); len(event) > 0 && !emit(event) {
			return nil
		}
		data = data[:0]
	}
	if lines.Err() == nil && !recognised {
		return errForeign
	}
	// The last event may lack its blank line; if it is also incomplete, the stream was cut.
	if event := bytes.TrimSpace(data); lines.Err() == nil && (json.Valid(event) || string(event) == chatDone) {
		emit(event)
	}
	return lines.Err()
}

// unmarshal decodes one event. Anything else than it expects is a failure that
// the server reports, or another API's reply.
func unmarshal(event []byte, into any) error {
	if json.Unmarshal(event, into) == nil {
		return nil
	}
	return unexpected(event)
}

func unexpected(event []byte) error {
	if rejected := parseRejection(event); rejected.message != "" {
		return rejected
	}
	return errForeign
}

// present reports whether a field was given, and not as null.
func present(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }
