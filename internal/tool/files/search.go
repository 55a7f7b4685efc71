package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"albert/internal/tool"
	"albert/internal/visible"
	"albert/internal/workspace"
)

const (
	maxSearchLines = 200
	// maxFileLines keeps one file from crowding the others out.
	maxFileLines = 50
	batchFiles   = 64
)

type searchArguments struct{ Pattern, Path string }

func describeSearch(scope tool.Scope, arguments searchArguments) (tool.Action, error) {
	root, err := resolve(scope, arguments.Path)
	if err != nil {
		return tool.Action{}, err
	}
	pattern, err := compilePattern(arguments.Pattern)
	if err != nil {
		return tool.Action{}, err
	}
	summary := fmt.Sprintf("%s in %s", visible.Line(arguments.Pattern), root)
	return root.readAction(summary, func(ctx context.Context) (string, error) { return search(ctx, root, pattern) }), nil
}

// hits is what one batch of files gave.
type hits struct {
	lines  []string
	unread int // files that were too large, or could not be opened
}

// batch is some files, in order, and where their hits go.
type batch struct {
	files []workspace.File
	done  chan hits
}

// search reads batches on every core, and takes their hits in the walk's order.
func search(ctx context.Context, root target, pattern *pattern) (string, error) {
	files, err := root.Files.Walk(root.path)
	if err != nil {
		return "", err
	}
	if root.Files.Masked(root.path.Name) {
		return "", errors.New("a rule guards it, so it is never searched; try read_file on the file that you need")
	}
	var running sync.WaitGroup
	defer running.Wait()
	working, stop := context.WithCancel(ctx)
	defer stop()
	workers := min(runtime.GOMAXPROCS(0), 8)
	todo, inOrder := make(chan batch, 4*workers), make(chan batch, 4*workers)
	running.Go(func() { deal(working, files, todo, inOrder) })
	for range workers {
		running.Go(func() {
			s := searcher{root: root, matcher: matcher{pattern: pattern}, source: bufio.NewReaderSize(nil, sniffBytes)}
			for b := range todo {
				b.done <- s.batch(working, b.files)
			}
		})
	}
	return collect(inOrder, root.room()), ctx.Err()
}

// deal sends each batch to the workers and then to the collector.
func deal(ctx context.Context, files iter.Seq[workspace.File], todo, inOrder chan<- batch) {
	defer close(todo)
	defer close(inOrder)
	var pending []workspace.File
	send := func() bool {
		b := batch{files: pending, done: make(chan hits, 1)}
		pending = make([]workspace.File, 0, batchFiles)
		todo <- b
		select {
		case inOrder <- b:
			return ctx.Err() == nil
		case <-ctx.Done():
			return false
		}
	}
	for file := range files {
		if pending = append(pending, file); len(pending) == batchFiles && !send() {
			return
		}
	}
	send()
}

func collect(batches <-chan batch, room int) string {
	var out strings.Builder
	lines, unread := 0, 0
	for b := range batches {
		found := <-b.done
		unread += found.unread
		for _, line := range found.lines {
			if lines++; lines > maxSearchLines || out.Len()+len(line) > room {
				return out.String() + "[There are more matches. Narrow the pattern or the path.]"
			}
			out.WriteString(line)
		}
	}
	if lines == 0 {
		out.WriteString("[No matches. Letter case counts unless the pattern starts with (?i). Binary and git-ignored files are skipped. " +
			"So are PDF, Word and Excel files: use read_file.]\n")
	}
	if unread > 0 {
		fmt.Fprintf(&out, "[Not searched: %s, unreadable or over %d MiB. Give a larger file as path, unless one line is that long.]", count(unread, "file"), maxWholeBytes>>20)
	}
	return out.String()
}

// searcher is one worker, with the buffers that it reuses.
type searcher struct {
	matcher
	root   target
	source *bufio.Reader
	pieces pieces
	found  hits
}

func (s *searcher) batch(ctx context.Context, files []workspace.File) hits {
	s.found = hits{}
	for _, file := range files {
		if ctx.Err() != nil || len(s.found.lines) > maxSearchLines {
			break
		}
		s.file(ctx, file)
	}
	return s.found
}

func (s *searcher) file(ctx context.Context, file workspace.File) {
	name, alone := file.Name(), file.Name() == s.root.path.Name
	content, err := file.Open()
	if errors.Is(err, workspace.ErrHidden) {
		return
	}
	if !alone && s.matchesName(filepath.Base(name)) {
		s.add("%s (the name matches)\n", s.root.show(name))
	}
	if err == nil {
		defer content.Close()
		err = s.content(ctx, name, content, alone)
	}
	if err != nil && !errors.Is(err, errBinary) {
		s.found.unread++
	}
}

// content streams a file. Only one that is searched alone can have any size, so
// that a stray dump does not slow every search of its folder.
func (s *searcher) content(ctx context.Context, name string, content *workspace.Content, alone bool) error {
	s.source.Reset(content)
	text, err := textLines(s.source, content.Size)
	if err != nil {
		return err
	}
	if !alone && content.Size > maxWholeBytes {
		return errTooLarge
	}
	passed, shown := 0, 0
	for piece, err := range s.pieces.of(text) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for number, excerpt := range s.lines(ctx, piece) {
			if shown++; !alone && shown > maxFileLines {
				s.add("%s (more matches; search it alone to see them)\n", s.root.show(name))
				return nil
			}
			if s.add("%s:%d:%s\n", s.root.show(name), passed+number, excerpt); shown > maxSearchLines {
				return nil
			}
		}
		passed += bytes.Count(piece, lf)
	}
	return nil
}

func (s *searcher) add(format string, values ...any) {
	s.found.lines = append(s.found.lines, fmt.Sprintf(format, values...))
}
