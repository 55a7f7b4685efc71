package mail

// This file runs only in the confined child.

import (
	"bufio"
	"bytes"
	"io"
	"mime"
	netmail "net/mail"
	"net/textproto"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// splitHeader passes over any line that is not a field, as mail programs do.
func splitHeader(raw []byte) (fields textproto.MIMEHeader, body []byte) {
	fields = textproto.MIMEHeader{}
	rest := bytes.NewReader(raw)
	buffered := bufio.NewReader(rest)
	for lines := textproto.NewReader(buffered); ; {
		field, err := lines.ReadContinuedLine()
		if err != nil || field == "" {
			return fields, raw[len(raw)-rest.Len()-buffered.Buffered():]
		}
		if name, value, found := strings.Cut(field, ":"); found {
			fields.Add(strings.TrimSpace(name), strings.TrimSpace(decodeText([]byte(value), "")))
		}
	}
}

func wordDecoder() *mime.WordDecoder {
	return &mime.WordDecoder{CharsetReader: func(label string, input io.Reader) (io.Reader, error) {
		data, err := io.ReadAll(input)
		return strings.NewReader(decodeText(data, label)), err
	}}
}

func decodeWords(text string) string {
	if decoded, err := wordDecoder().DecodeHeader(text); err == nil {
		return decoded
	}
	return text
}

// decodeText gives UTF-8. Text that is unlabelled or mislabelled as ASCII is
// taken for UTF-8 if it can be, and else for Windows-1252.
func decodeText(data []byte, label string) string {
	encoding, name := charset.Lookup(label)
	if encoding == nil || name == "replacement" || name == "windows-1252" {
		if utf8.Valid(data) {
			return string(data)
		}
		encoding, _ = charset.Lookup("windows-1252")
	}
	decoded, _ := encoding.NewDecoder().Bytes(data) // what it cannot read becomes U+FFFD
	return string(decoded)
}

func headerOf(fields textproto.MIMEHeader) Header {
	h := Header{
		// A second From must show, since a check of the sender may have read either.
		From: peopleOf(fields.Values("From")), ReplyTo: peopleOf(fields.Values("Reply-To")),
		To: peopleOf(fields.Values("To")), Cc: peopleOf(fields.Values("Cc")),
		Subject: decodeWords(fields.Get("Subject")), References: messageIDs(fields.Get("References")),
		MessageID:             append(messageIDs(fields.Get("Message-Id")), "")[0],
		AuthenticationResults: fields.Values("Authentication-Results"), Automatic: automatic(fields),
	}
	if len(h.References) == 0 {
		h.References = first(messageIDs(fields.Get("In-Reply-To")), 1)
	}
	return h
}

// automatic recognises lists, bulk mail, bounces and out-of-office replies.
func automatic(fields textproto.MIMEHeader) bool {
	value := func(name string) string { return strings.ToLower(fields.Get(name)) }
	return !slices.Contains([]string{"", "no"}, value("Auto-Submitted")) ||
		slices.Contains([]string{"bulk", "list", "junk", "auto_reply"}, value("Precedence")) ||
		value("List-Id")+value("List-Unsubscribe")+value("X-Autoreply")+value("X-Autorespond") != "" ||
		value("Return-Path") == "<>" || strings.HasPrefix(value("Content-Type"), "multipart/report") ||
		strings.Contains(value("From"), "mailer-daemon@")
}

func peopleOf(values []string) (people []Person) {
	for _, value := range values {
		parsed, err := (&netmail.AddressParser{WordDecoder: wordDecoder()}).ParseList(value)
		if err != nil && value != "" {
			people = append(people, Person{Name: decodeWords(value)})
		}
		for _, one := range parsed {
			people = append(people, Person{decodeWords(one.Name), one.Address})
		}
	}
	return people
}

func messageIDs(value string) (ids []string) {
	for _, rest := range strings.Split(value, "<")[1:] {
		if id, _, closed := strings.Cut(rest, ">"); closed {
			ids = append(ids, "<"+id+">")
		}
	}
	return ids
}
