package change

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

const (
	// maxDiff bounds a diff's text, and maxDiffInput the bytes read to make it.
	maxDiff      = 256 << 10
	maxDiffInput = 8 << 20
	// maxDiffFile is the largest file that is compared line by line.
	maxDiffFile = 1 << 20
)

// diff shows steps as a unified diff. It reads their contents, so it must run
// before they land.
func diff(steps []*step) string {
	var out strings.Builder
	var input int64
	for i, s := range steps {
		if s.Paired {
			continue
		}
		text := describe(s)
		if size := s.Before.Size + s.After.Size; s.Was == "" && (s.brings() || s.displaces()) {
			readable := max(s.Before.Size, s.After.Size) <= maxDiffFile && input+size <= maxDiffInput
			if readable {
				input += size
			}
			text += compare(s, readable)
		}
		if room := maxDiff - out.Len(); len(text) > room {
			out.WriteString(text[:strings.LastIndexByte(text[:room], '\n')+1])
			fmt.Fprintf(&out, "[diff cut here: the rest of %s and %d more changes are not shown]\n", shown(s.Path), len(steps)-i-1)
			break
		}
		out.WriteString(text)
	}
	return out.String()
}

// shown quotes a name that could otherwise pass for more lines of the diff.
func shown(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

// describe says what a step does besides changing content.
func describe(s *step) string {
	path := shown(s.Path)
	file := s.file()
	var text string
	if file.Kind == Moved {
		text = fmt.Sprintf("rename from %s\nrename to %s\n", shown(file.From), path)
	}
	switch {
	case s.moves():
	case s.Before.Kind == link && s.After.Kind != link:
		text += fmt.Sprintf("deleted link %s -> %s\n", path, shown(s.Before.Target))
	case s.After.Kind == link:
		text += fmt.Sprintf("link %s -> %s\n", path, shown(s.After.Target))
	case file.Kind == Deleted && s.Before.Size == 0:
		text += fmt.Sprintf("deleted %s\n", path)
	case file.Kind == Added && s.After.Kind == folder:
		text += fmt.Sprintf("new folder %s\n", path)
	case file.Kind == Added && (s.After.Size == 0 || s.After.Mode != usualFileMode):
		text += fmt.Sprintf("new file %s, mode %04o\n", path, s.After.Mode)
	case s.Before.Kind == s.After.Kind && s.Before.Mode != s.After.Mode:
		text += fmt.Sprintf("mode of %s: %04o -> %04o\n", path, s.Before.Mode, s.After.Mode)
	}
	return text
}

func compare(s *step, readable bool) string {
	summary := func(what string) string {
		return fmt.Sprintf("%s %s: %d -> %d bytes, not shown\n", what, shown(s.Path), s.Before.Size, s.After.Size)
	}
	if !readable {
		return summary("Large change to")
	}
	labels := [2]string{"/dev/null", "/dev/null"}
	var texts [2]bytes.Buffer
	contents := [2]source{s.before, s.after}
	for i, side := range [2]state{s.Before, s.After} {
		if side.Kind != regular {
			continue
		}
		labels[i] = shown(s.Path)
		if _, err := contents[i].read(&texts[i], side.Size); err != nil {
			return summary("Unreadable file")
		}
		if text := texts[i].Bytes(); bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text) {
			return summary("Binary file")
		}
	}
	return udiff.Unified(labels[0], labels[1], texts[0].String(), texts[1].String())
}
