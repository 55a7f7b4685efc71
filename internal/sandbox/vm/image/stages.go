package image

import (
	"bytes"
	"io"
)

// stages passes on the lines in which mmdebstrap names a stage. The rest is
// chatter and the kernel script's source, and an error brings its own last lines.
type stages struct {
	to      io.Writer
	partial []byte
}

func (s *stages) Write(text []byte) (int, error) {
	s.partial = append(s.partial, text...)
	for {
		line, rest, whole := bytes.Cut(s.partial, []byte("\n"))
		if !whole {
			return len(text), nil
		}
		s.partial = rest
		stage, named := bytes.CutPrefix(line, []byte("I: "))
		if bytes.HasPrefix(stage, []byte("running --customize-hook")) {
			stage = []byte("unpacking the kernel...")
		}
		if named && bytes.HasSuffix(stage, []byte("...")) {
			if _, err := io.WriteString(s.to, string(stage)+"\n"); err != nil {
				return 0, err
			}
		}
	}
}
