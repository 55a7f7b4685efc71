package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"albert/internal/document"
	"albert/internal/tool"
	"albert/internal/visible"
	"albert/internal/wording"
)

type readArguments struct {
	Path string
	// Models write whole numbers as 10.0 too, which JSON Schema allows.
	Offset, Limit float64
}

func describeRead(scope tool.Scope, arguments readArguments) (tool.Action, error) {
	file, err := resolveFile(scope, arguments.Path)
	if err != nil {
		return tool.Action{}, err
	}
	const mostLines = 1<<31 - 1
	first, limit := int(min(max(arguments.Offset, 1), mostLines)), int(min(arguments.Limit, mostLines))
	return tool.Action{
		Effects: reading(file.path), Summary: file.String(), Contained: true,
		Run: func(ctx context.Context) (tool.Result, error) {
			result, err := read(ctx, file, first, limit)
			return result, file.explain(err)
		},
	}, nil
}

// read streams a text file, so that its size does not matter.
func read(ctx context.Context, file target, first, limit int) (tool.Result, error) {
	opened, err := file.Files.Open(file.path)
	if err != nil {
		return tool.Result{}, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return tool.Result{}, err
	}
	source := bufio.NewReaderSize(opened, int(min(info.Size()+1, 64<<10)))
	head, _ := source.Peek(min(sniffBytes, source.Size())) // a later read repeats any error
	if kind := document.KindOf(file.path.Name, head); kind != document.Other {
		if info.Size() > document.MaxBytes {
			return tool.Result{}, fmt.Errorf("at %s it is too large for read_file, which takes documents and images of %d MiB; a shell command can split or convert it", wording.Size(info.Size()), document.MaxBytes>>20)
		}
		content, err := readExactly(source, info.Size())
		if err != nil {
			return tool.Result{}, err
		}
		if kind == document.Picture {
			return readPicture(ctx, content)
		}
		return readDocument(ctx, file, content, first, limit)
	}
	lines, err := textLines(source, info.Size())
	if err != nil {
		return tool.Result{}, err
	}
	p := page{first: first, whole: "a " + wording.Size(info.Size()) + " file"}
	if err := p.read(ctx, lines, limit, file.room()); err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Text: p.String()}, nil
}

// textLines returns a reader of UTF-8 that starts after any byte order mark.
func textLines(lines *bufio.Reader, fileBytes int64) (*bufio.Reader, error) {
	if mark, _ := lines.Peek(2); utf16Of(mark) != nil {
		lines = bufio.NewReaderSize(utf16Of(mark).NewDecoder().Reader(lines), sniffBytes)
	}
	head, err := lines.Peek(min(sniffBytes, lines.Size()))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if isBinary(head) {
		return nil, binaryError(fileBytes)
	}
	if bytes.HasPrefix(head, []byte(utf8Mark)) {
		_, _ = lines.Discard(len(utf8Mark)) // they are in the buffer
	}
	return lines, nil
}

// skipLines passes over n lines, or as many as there are.
func skipLines(ctx context.Context, lines *bufio.Reader, n int) (skipped int, err error) {
	for begun := false; skipped < n; {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		part, err := lines.ReadSlice('\n')
		begun = begun || len(part) > 0
		switch {
		case err == nil:
			skipped, begun = skipped+1, false
		case errors.Is(err, io.EOF) && begun:
			return skipped + 1, nil
		case errors.Is(err, io.EOF):
			return skipped, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return 0, err
		}
	}
	return skipped, nil
}

// page is the run of lines that one call shows.
type page struct {
	text               []byte
	first, lines       int
	whole              string // how much there is
	more, cut, damaged bool
}

func (p *page) read(ctx context.Context, lines *bufio.Reader, limit, room int) error {
	skipped, err := skipLines(ctx, lines, p.first-1)
	if err == nil {
		err = p.fill(lines, limit, room)
	}
	if err == nil && p.lines == 0 && p.first > 1 {
		return fmt.Errorf("it has only %s; use a smaller offset", count(skipped, "line"))
	}
	return err
}

func (p *page) fill(lines *bufio.Reader, limit, room int) error {
	var line []byte
	for {
		var err error
		if line, err = readLine(lines, line[:0], room); err != nil || len(line) == 0 {
			return err
		}
		if p.more = limit > 0 && p.lines == limit || p.lines > 0 && len(p.text)+len(line) > room; p.more {
			return nil
		}
		shown := visible.Head(line, room)
		p.cut = len(shown) < len(line)
		p.add(shown)
		if p.cut {
			return nil
		}
	}
}

// add puts ? for bytes that are not UTF-8, which keeps the line from growing.
func (p *page) add(line []byte) {
	if !utf8.Valid(line) {
		line, p.damaged = bytes.ToValidUTF8(line, []byte("?")), true
	}
	p.text = append(p.text, line...)
	p.lines++
}

// readLine appends the next line, with LF for CRLF. It stops once past limit bytes.
func readLine(lines *bufio.Reader, line []byte, limit int) ([]byte, error) {
	for len(line) <= limit {
		part, err := lines.ReadSlice('\n')
		line = append(line, part...)
		if err == nil || errors.Is(err, io.EOF) {
			break
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
	}
	if bytes.HasSuffix(line, crlf) {
		line = append(line[:len(line)-len(crlf)], '\n')
	}
	return line, nil
}

func (p *page) String() string {
	text, next := p.text, p.first+p.lines
	if p.damaged {
		text = append(text, "\n[This is not UTF-8: ? stands for bytes that cannot be shown.]"...)
	}
	switch {
	case p.lines == 0:
		return "[The file is empty.]"
	case p.cut:
		text = fmt.Appendf(text, "\n[Line %d is too long and was cut; a shell command can show the rest. For later lines use offset=%d.]", p.first, next)
	case p.more:
		text = fmt.Appendf(text, "\n[Lines %d-%d of %s. To go on, use offset=%d.]", p.first, next-1, p.whole, next)
	}
	return string(text)
}
