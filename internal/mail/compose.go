package mail

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"albert/internal/mail/address"
)

// Limits on an outgoing message. Providers allow about 25 MB once it is encoded.
const (
	maxRecipients    = 100
	MaxAttachedBytes = 18 << 20
	maxSubjectBytes  = 900
	foldAt           = 76
)

// Outgoing is everything that a message carries, but for its sender, date and ID.
type Outgoing struct {
	// To, Cc and Bcc hold addresses in normal form.
	To, Cc, Bcc   []string
	Subject, Body string
	Files         []File
	// Thread is the References of a reply. Its last is the message answered.
	Thread []string
}

// File is an attachment's name, with no folder, and its content.
type File struct {
	Name string
	Data []byte `json:"-"`
}

// Thread gives Outgoing.Thread for a reply to this message.
func (h Header) Thread() []string {
	if h.MessageID == "" {
		return h.References
	}
	return append(slices.Clone(h.References), h.MessageID)
}

// Recipients is the envelope: everyone who gets the message, once each.
func (o Outgoing) Recipients() (all []string) {
	for _, recipient := range slices.Concat(o.To, o.Cc, o.Bcc) {
		if !slices.Contains(all, recipient) {
			all = append(all, recipient)
		}
	}
	return all
}

// Check refuses whatever could add a header or a recipient.
func (o Outgoing) Check() error {
	if len(o.To)+len(o.Cc)+len(o.Bcc) > maxRecipients {
		return fmt.Errorf("a mail can have %d recipients", maxRecipients)
	}
	for _, recipient := range o.Recipients() {
		if normal, err := address.Normal(recipient); normal != recipient || err != nil {
			return cmp.Or(err, fmt.Errorf("write the recipient as %s", normal))
		}
	}
	if len(o.Subject) > maxSubjectBytes || strings.ContainsFunc(o.Subject, unicode.IsControl) {
		return fmt.Errorf("the subject must be one line of at most %d bytes", maxSubjectBytes)
	}
	if slices.ContainsFunc(o.Thread, func(id string) bool { return !isMessageID(id) }) {
		return errors.New("the thread holds something that is not a message ID")
	}
	return nil
}

// composed is a message as it goes out.
type composed struct {
	id  string
	raw []byte
	// bcc is the field that only the owner's own copy has.
	bcc string
}

func (m composed) ownCopy() []byte { return append([]byte(m.bcc), m.raw...) }

func (o Outgoing) compose(from string) (composed, error) {
	if err := o.Check(); err != nil {
		return composed{}, err
	}
	id := "<" + rand.Text() + "@" + address.Domain(from) + ">"
	var out bytes.Buffer
	out.WriteString(field("From", "", from) + field("To", ",", o.To...) + field("Cc", ",", o.Cc...) +
		field("Subject", "", subjectWords(o.Subject)...) + field("Date", "", time.Now().Format(time.RFC1123Z)) +
		field("Message-ID", "", id) + field("In-Reply-To", "", o.Thread[max(len(o.Thread)-1, 0):]...) +
		field("References", "", o.Thread...) + field("MIME-Version", "", "1.0"))
	if len(o.Files) == 0 {
		writeText(&out, o.Body)
	} else {
		// "=_" occurs in neither transfer encoding, so no content can hold the boundary.
		boundary := "=_" + rand.Text()
		fmt.Fprintf(&out, "Content-Type: multipart/mixed; boundary=%q\r\n\r\n--%s\r\n", boundary, boundary)
		writeText(&out, o.Body)
		for _, file := range o.Files {
			fmt.Fprintf(&out, "\r\n--%s\r\n", boundary)
			writeFile(&out, file)
		}
		fmt.Fprintf(&out, "\r\n--%s--\r\n", boundary)
	}
	return composed{id, out.Bytes(), field("Bcc", ",", o.Bcc...)}, nil
}

// field puts each value on a line of its own. With no values there is no field.
func field(name, separator string, values ...string) string {
	if len(values) == 0 {
		return ""
	}
	return name + ": " + strings.Join(values, separator+"\r\n ") + "\r\n"
}

// subjectWords also encodes ASCII that looks encoded, which would otherwise
// reach the recipient as other words than the owner approved.
func subjectWords(subject string) (words []string) {
	if !strings.Contains(subject, "=?") && !strings.ContainsFunc(subject, func(r rune) bool { return r > '~' }) {
		return []string{subject}
	}
	for letters := range slices.Chunk([]rune(subject), 10) { // at most 40 bytes, so that a word fits its line
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(letters)))+"?=")
	}
	return words
}

func writeText(out *bytes.Buffer, text string) {
	out.WriteString("Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n")
	encoder := quotedprintable.NewWriter(out)
	_, _ = io.WriteString(encoder, strings.TrimSuffix(text, "\n")+"\n") // a buffer takes every write
	_ = encoder.Close()
}

func writeFile(out *bytes.Buffer, file File) {
	kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(file.Name)), ";")
	if kind == "" || strings.HasPrefix(kind, "message/") || strings.HasPrefix(kind, "multipart/") {
		kind = "application/octet-stream" // those two may not be in base64
	}
	fmt.Fprintf(out, "Content-Type: %s\r\nContent-Disposition: %s\r\nContent-Transfer-Encoding: base64\r\n\r\n",
		kind, mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	out.Grow(len(file.Data) * 14 / 10)
	for chunk := range slices.Chunk(file.Data, foldAt/4*3) {
		out.Write(append(base64.StdEncoding.AppendEncode(out.AvailableBuffer(), chunk), '\r', '\n'))
	}
}
