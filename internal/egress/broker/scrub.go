package broker

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"

	"albert/internal/secret"
)

// needles are the byte strings that must not reach the sandbox. None holds a
// line break. Each is overwritten in place, so that lengths stay true.
type needles [][]byte

func needlesFor(value secret.Value) (all needles) {
	spellings := value.Spellings()
	if len(spellings) == 0 {
		return nil
	}
	plain := value.Reveal()
	spellings = append(spellings,
		strings.ReplaceAll(plain, "/", `\/`),           // as some servers write JSON
		strings.Join(strings.Split(plain, ""), "\x00"), // UTF-16, in either byte order
	)
	slices.Sort(spellings)
	for _, spelling := range slices.Compact(spellings) {
		all = append(all, []byte(spelling))
	}
	return all
}

// blot overwrites in clean each place where raw, of the same length, holds a needle.
func (all needles) blot(clean, raw []byte) {
	for _, needle := range all {
		for from, blotted := 0, 0; ; from++ {
			at := bytes.Index(raw[from:], needle)
			if at < 0 {
				break
			}
			from += at
			for blotted = max(blotted, from); blotted < from+len(needle); blotted++ {
				clean[blotted] = '*'
			}
		}
	}
}

func (all needles) text(raw string) string {
	clean := []byte(raw)
	all.blot(clean, []byte(raw))
	return string(clean)
}

func (all needles) header(header http.Header) {
	for name, values := range header {
		// A name has lost its case by now.
		if slices.ContainsFunc(all, func(needle []byte) bool {
			return len(needle) <= len(name) && strings.Contains(strings.ToLower(name), strings.ToLower(string(needle)))
		}) {
			delete(header, name)
		}
		for i, value := range values {
			values[i] = all.text(value)
		}
	}
}

// scrubber passes a stream on without its needles, however it is cut up.
type scrubber struct {
	to      io.Writer
	needles needles
	longest int
	// raw is what is held back, and clean is the same, scrubbed so far.
	raw, clean []byte
}

func newScrubber(to io.Writer, all needles) *scrubber {
	s := &scrubber{to: to, needles: all}
	for _, needle := range all {
		s.longest = max(s.longest, len(needle))
	}
	return s
}

// Write holds back the end of an unfinished line. It does so whether or not
// that looks like the start of a secret: a delay would confirm a guess.
func (s *scrubber) Write(data []byte) (int, error) {
	if len(s.needles) == 0 {
		return s.to.Write(data)
	}
	s.raw, s.clean = append(s.raw, data...), append(s.clean, data...)
	s.needles.blot(s.clean, s.raw)
	ready := max(len(s.raw)-s.longest+1, 0)
	ready += bytes.LastIndexByte(s.raw[ready:], '\n') + 1
	_, err := s.to.Write(s.clean[:ready])
	s.raw, s.clean = slices.Delete(s.raw, 0, ready), slices.Delete(s.clean, 0, ready)
	return len(data), err
}

// finish passes on the rest. A stream that broke off must not be finished,
// because it may end in most of a secret.
func (s *scrubber) finish() error {
	_, err := s.to.Write(s.clean)
	return err
}
