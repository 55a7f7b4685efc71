// Package document reads PDF, Word and Excel files and pictures, and edits
// spreadsheets. The packages below it do the parsing, and are called only in a
// confined process.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"albert/internal/document/office"
	"albert/internal/document/pdf"
	"albert/internal/document/picture"
	"albert/internal/sandbox/parser"
)

// MaxBytes is the size of the largest file that is parsed.
const MaxBytes = 128 << 20

// ErrFormat means that a file is of none of the kinds that this package reads.
var ErrFormat = errors.New("it is not a PDF, docx or xlsx file")

var errCompound = errors.New("it is protected by a password, or in an Office format from before 2007; save a copy as docx or xlsx with no password")

// Kind is what a file's first bytes show it to be.
type Kind int

// The kinds of file.
const (
	Other Kind = iota
	PDF
	Office // or any other zip archive, until it is read
	Picture
)

const compoundMark = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// KindOf goes by content. Only a PDF with something before its header needs its name.
func KindOf(name string, head []byte) Kind {
	header := bytes.Index(head[:min(len(head), 1024)], []byte("%PDF-"))
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte(compoundMark)):
		return Office
	case header == 0, header > 0 && strings.EqualFold(path.Ext(name), ".pdf"):
		return PDF
	case picture.Recognise(head):
		return Picture
	}
	return Other
}

// Document is the text of a file. All of it is untrusted.
type Document struct {
	Text string
	// Scans are the pages of a PDF that are pictures, in order.
	Scans []pdf.Scan
	// Foreign marks an archive that holds no document.
	Foreign bool
}

var (
	readPDF = parser.New("pdf", func(data []byte) (Document, error) {
		text, scans, err := pdf.Text(data)
		return Document{Text: text, Scans: scans}, err
	})
	readOffice = parser.New("office", func(data []byte) (Document, error) {
		text, err := office.Text(data)
		if errors.Is(err, office.ErrForeign) {
			return Document{Foreign: true}, nil
		}
		return Document{Text: text}, err
	})
)

// Read parses a file, unless it did so a short while ago.
func Read(ctx context.Context, name string, data []byte) (Document, error) {
	read := readOffice
	switch KindOf(name, data) {
	case PDF:
		read = readPDF
	case Other, Picture:
		return Document{}, ErrFormat
	}
	return recent.remember(data, func() (Document, error) {
		parsed, err := run(ctx, read, data, data)
		if parsed.Foreign {
			return Document{}, ErrFormat
		}
		return parsed, err
	})
}

// Text gives the text of a PDF, docx or xlsx file, and ErrFormat for any other.
func Text(ctx context.Context, name string, data []byte) (string, error) {
	parsed, err := Read(ctx, name, data)
	return parsed.Text, err
}

// run parses in, which holds file, with room for a large document.
func run[In, Out any](ctx context.Context, p parser.Parser[In, Out], file []byte, in In) (out Out, err error) {
	switch {
	case len(file) > MaxBytes:
		return out, fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)
	case bytes.HasPrefix(file, []byte(compoundMark)):
		return out, errCompound
	}
	p.Limits.Time, p.Limits.MemoryMB = 2*time.Minute, 1024
	return p.Run(ctx, in)
}
