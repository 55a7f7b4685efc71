package mail

// This file runs only in the confined child.

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/textproto"
	"slices"
	"strings"

	"albert/internal/page"
)

const (
	maxDepth = 20
	maxParts = 500
)

// parsed is the child's answer about one message.
type parsed struct {
	Header      Header
	Text        string
	Attachments []parsedAttachment
	// Damaged means that some of the message could not be read.
	Damaged bool
}

type parsedAttachment struct {
	Name, Type string
	Size       int
	// Data is kept only if there may be text in it.
	Data []byte
}

type walker struct {
	parsed
	parts int
}

func parseMessage(raw []byte) (parsed, error) {
	var w walker
	fields, body := splitHeader(raw)
	w.Header, w.Text = headerOf(fields), w.text(fields, body, 0)
	return w.parsed, nil
}

// text gives what a person would read of a part, and collects its attachments.
func (w *walker) text(fields textproto.MIMEHeader, body []byte, depth int) string {
	if w.parts++; depth > maxDepth || w.parts > maxParts {
		w.Damaged = true
		return ""
	}
	kind, parameters, _ := mime.ParseMediaType(fields.Get("Content-Type"))
	disposition, placement, _ := mime.ParseMediaType(fields.Get("Content-Disposition"))
	name := decodeWords(cmp.Or(placement["filename"], parameters["name"]))
	body = w.decode(body, fields.Get("Content-Transfer-Encoding"))
	inline := disposition != "attachment" && name == ""
	switch {
	case strings.HasPrefix(kind, "multipart/"):
		return w.multipart(kind, parameters["boundary"], body, depth)
	case kind == "message/rfc822":
		fields, body := splitHeader(body)
		h := headerOf(fields).bounded()
		return fmt.Sprintf("[An attached mail from %v, with the subject %q]\n%s", h.From, h.Subject, w.text(fields, body, depth+1))
	case inline && kind == "text/html":
		text, err := page.HTML(strings.NewReader(decodeText(body, parameters["charset"])), "")
		w.Damaged = w.Damaged || err != nil
		return text
	case inline && (kind == "text/plain" || !strings.Contains(kind, "/")):
		return strings.ReplaceAll(decodeText(body, parameters["charset"]), "\r\n", "\n")
	}
	attachment := parsedAttachment{Name: cmp.Or(name, "unnamed"), Type: kind, Size: len(body)}
	switch family, _, _ := strings.Cut(kind, "/"); family {
	case "image", "audio", "video":
	case "text":
		attachment.Type, attachment.Data = kind+"; charset=utf-8", []byte(decodeText(body, parameters["charset"]))
	default:
		attachment.Data = body
	}
	w.Attachments = append(w.Attachments, attachment)
	return ""
}

func (w *walker) multipart(kind, boundary string, body []byte, depth int) string {
	var texts []string
	reader, before := multipart.NewReader(bytes.NewReader(body), boundary), w.parts
	for w.parts <= maxParts {
		part, err := reader.NextRawPart()
		if err != nil {
			// Only the bare EOF marks a proper end.
			w.Damaged = w.Damaged || !errors.Is(err, io.EOF) || errors.Unwrap(err) != nil
			break
		}
		content, err := io.ReadAll(part)
		w.Damaged = w.Damaged || err != nil
		texts = append(texts, strings.TrimSpace(w.text(part.Header, content, depth+1)))
	}
	if w.parts == before { // the boundary is wrong, but the text may be there
		return decodeText(body, "")
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	if kind == "multipart/alternative" && len(texts) > 0 {
		return texts[len(texts)-1] // the one that the owner's mail program shows
	}
	return strings.Join(texts, "\n\n")
}

// decode undoes a transfer encoding as far as it can.
func (w *walker) decode(body []byte, encoding string) []byte {
	var decoder io.Reader
	switch strings.ToLower(encoding) {
	case "base64":
		decoder = base64.NewDecoder(base64.RawStdEncoding, bytes.NewReader(bytes.Map(func(r rune) rune {
			if r <= ' ' || r == '=' {
				return -1
			}
			return r
		}, body)))
	case "quoted-printable":
		decoder = quotedprintable.NewReader(bytes.NewReader(body))
	default:
		return body
	}
	decoded, err := io.ReadAll(decoder)
	w.Damaged = w.Damaged || err != nil
	return decoded
}
