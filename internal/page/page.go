// Package page turns what a web server sent into text. The bytes are parsed
// only in a confined child.
package page

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"albert/internal/document"
	"albert/internal/sandbox/confined"
	"albert/internal/sandbox/parser"
)

// Extract's errors. Their words are fixed, since a parser's own can repeat its input.
var (
	ErrNotText = errors.New("it is not a web page, text, PDF, Word or Excel file")
	ErrBroken  = errors.New("it is damaged, locked, in an old Office format or too large to read")
	ErrSlow    = errors.New("it takes too long to read")
)

// Source is the body of a response.
type Source struct {
	// URL is what relative links start from.
	URL string
	// ContentType is the header, which may be missing or wrong.
	ContentType string
	Data        []byte
}

type extracted struct {
	Text   string
	Binary bool
}

var extractor = parser.New("page", extract)

// Extract gives the text of HTML, plain text, JSON, a PDF or an office file,
// going by the content where the label is wrong. The text is untrusted.
func Extract(ctx context.Context, source Source) (string, error) {
	var out extracted
	var err error
	switch name := nameOf(source); document.KindOf(name, source.Data) {
	case document.PDF, document.Office:
		out.Text, err = document.Text(ctx, name, source.Data)
	default:
		out, err = extractor.Run(ctx, source)
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case out.Binary, errors.Is(err, document.ErrFormat):
		return "", ErrNotText
	case errors.Is(err, confined.ErrTime):
		return "", ErrSlow
	case err != nil:
		return "", ErrBroken
	}
	return out.Text, nil
}

// nameOf passes the label on, for a PDF that has something before its header.
func nameOf(source Source) string {
	if strings.Contains(strings.ToLower(source.ContentType), "pdf") {
		return "download.pdf"
	}
	return "download"
}

func extract(source Source) (extracted, error) {
	text, err := decode(source.Data, source.ContentType)
	switch {
	case err != nil:
		return extracted{}, err
	case isBinary(text):
		return extracted{Binary: true}, nil
	case !isHTML(text, source.ContentType):
		return extracted{Text: strings.ReplaceAll(string(text), "\r\n", "\n")}, nil
	}
	plain, err := HTML(bytes.NewReader(text), source.URL)
	return extracted{Text: plain}, err
}

const sniffBytes = 4096

// isBinary allows for the odd control character that real pages hold.
func isBinary(text []byte) bool {
	start, controls := text[:min(len(text), sniffBytes)], 0
	for _, b := range start {
		if b < '\t' || b > '\r' && b < 0x1b {
			controls++
		}
	}
	return controls > 1+len(start)/50
}

func isHTML(text []byte, contentType string) bool {
	start := bytes.ToLower(bytes.TrimSpace(text[:min(len(text), sniffBytes)]))
	if strings.Contains(strings.ToLower(contentType), "html") {
		return bytes.Contains(text, []byte(">")) && !json.Valid(text)
	}
	return bytes.HasPrefix(start, []byte("<")) && (bytes.Contains(start, []byte("<!doctype html")) || bytes.Contains(start, []byte("<html")))
}
