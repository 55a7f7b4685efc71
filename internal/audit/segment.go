package audit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"sort"
	"strconv"
	"strings"
)

const (
	segmentSuffix = ".jsonl"
	// Reads are small when they look for one line, and large when they go on.
	smallRead, largeRead = 4 << 10, 64 << 10
)

// segment is one file of the log, named after its first entry.
type segment struct {
	first int64
	path  string
}

func newSegment(dir string, first int64) segment {
	return segment{first, filepath.Join(dir, fmt.Sprintf("%012d%s", first, segmentSuffix))}
}

// listSegments gives the log's files, oldest first, and the names of other
// files that look like part of it.
func listSegments(dir string) (segments []segment, strays []string, err error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	for _, file := range files {
		digits, ok := strings.CutSuffix(file.Name(), segmentSuffix)
		if !ok {
			continue
		}
		first, _ := strconv.ParseInt(digits, 10, 64)
		if s := newSegment(dir, first); first > 0 && filepath.Base(s.path) == file.Name() {
			segments = append(segments, s)
		} else {
			strays = append(strays, file.Name())
		}
	}
	return segments, strays, nil
}

// startedBy counts the segments that start at seq or before.
func startedBy(segments []segment, seq int64) int {
	return sort.Search(len(segments), func(i int) bool { return segments[i].first > seq })
}

// A line sequence yields whole lines with their newline, each valid until the
// next, and ends after an error. A last line without a newline is no entry yet.
type lines = iter.Seq2[[]byte, error]

// from yields the segment's lines from entry seq on.
func (s segment) from(seq int64) lines { return s.around(seq, forward) }

// before yields the segment's lines before entry seq, newest first.
func (s segment) before(seq int64) lines { return s.around(seq, backward) }

func (s segment) around(seq int64, read func(*os.File, int64) lines) lines {
	return func(yield func([]byte, error) bool) {
		file, err := os.Open(s.path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		var offset int64
		if seq > s.first {
			if offset, err = locate(file, seq); err != nil {
				yield(nil, err)
				return
			}
		}
		read(file, offset)(yield)
	}
}

// locate gives the offset of the first entry numbered seq or more, or else the
// file's size. It bisects the file, so the log needs no index.
func locate(file *os.File, seq int64) (int64, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	found, reader := size, bufio.NewReaderSize(nil, smallRead)
	for low, high := int64(0), size; low < high; {
		middle := low + (high-low)/2
		start, number, err := nextEntry(reader, file, middle, high)
		switch {
		case err != nil:
			return 0, err
		case number == 0:
			high = middle
		case number >= seq:
			high, found = middle, start
		default:
			low = start + 1
		}
	}
	return found, nil
}

// nextEntry finds the first entry that starts in the range from low to high,
// and reads no more than it must, since a line can be huge. Its number is 0 if
// there is none.
func nextEntry(reader *bufio.Reader, file *os.File, low, high int64) (start, seq int64, err error) {
	start = max(low-1, 0) // One byte back shows whether a line starts at low.
	reader.Reset(after(file, start))
	for startsLine := low == 0; start < high; {
		if startsLine {
			prefix, _ := reader.Peek(seqPrefix) // ReadSlice meets any error again.
			if seq := seqOf(prefix); seq > 0 {
				return start, seq, nil
			}
		}
		part, err := reader.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, 0, err
		}
		start, startsLine = start+int64(len(part)), err == nil
	}
	return 0, 0, nil
}

func after(file *os.File, offset int64) io.Reader {
	return io.NewSectionReader(file, offset, math.MaxInt64-offset)
}

func forward(file *os.File, offset int64) lines {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(after(file, offset), largeRead)
		var line []byte
		for {
			part, err := reader.ReadSlice('\n')
			line = append(line, part...)
			switch {
			case errors.Is(err, bufio.ErrBufferFull):
				continue
			case errors.Is(err, io.EOF), !yield(line, err), err != nil:
				return
			}
			line = line[:0]
		}
	}
}

func backward(file *os.File, end int64) lines {
	return func(yield func([]byte, error) bool) {
		for line, err := range piecesBefore(file, end) {
			if (err != nil || isWhole(line)) && !yield(line, err) {
				return
			}
		}
	}
}

func isWhole(line []byte) bool { return bytes.HasSuffix(line, []byte("\n")) }

// piecesBefore yields the lines before end, newest first. The first may lack its newline.
func piecesBefore(file *os.File, end int64) lines {
	return func(yield func([]byte, error) bool) {
		var buffer []byte
		for size := int64(smallRead); end > 0; {
			start := max(end-size, 0)
			if int64(cap(buffer)) < end-start {
				buffer = make([]byte, end-start)
			}
			window := buffer[:end-start]
			if _, err := file.ReadAt(window, start); err != nil {
				yield(nil, err)
				return
			}
			for len(window) > 0 {
				cut := bytes.LastIndexByte(window[:len(window)-1], '\n') + 1
				if cut == 0 && start > 0 {
					break // This line may begin before the window.
				}
				if !yield(window[cut:], nil) {
					return
				}
				window = window[:cut]
			}
			if size < largeRead || start+int64(len(window)) == end {
				size *= 2
			}
			end = start + int64(len(window))
		}
	}
}
