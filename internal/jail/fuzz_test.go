package jail

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"albert/internal/home/hometest"
)

func FuzzNoControlStringReachesTheTerminal(f *testing.F) {
	for _, seed := range []string{
		"a\x1b]52;c;eA==\x07b", "\x1bP$qm\x1b\\", "\x1b\x00]0;x\n", "\xc2\x9d\x9d\xc2\x1b[31m\x9d", "\x1b[21t\x1b[18t\x1b[5i", "\x1b%@é\x05", "\x1b\x1b_G",
		"\x1b[" + strings.Repeat("1", maxSequence) + "m",
	} {
		f.Add([]byte(seed), uint8(0))
	}
	allowed := regexp.MustCompile(`^(\x1b\[[ -?]*[@-hj-su-xz-~]|\x1b\[1[468]t|\x1b[ -$&-/][ -/]*[0-~]|\x1b[0-OQ-WYZ\x60-jl-~]|[^\x05\x1b\x{80}-\x{9f}])*$`)
	f.Fuzz(func(t *testing.T, printed []byte, size uint8) {
		var whole, pieced bytes.Buffer
		hometest.Value((&filter{to: &whole}).Write(printed))
		stream := &filter{to: &pieced}
		for piece := range slices.Chunk(printed, int(size)+1) {
			start := pieced.Len()
			hometest.Value(stream.Write(piece))
			if written := pieced.Bytes()[start:]; !utf8.Valid(written) || !allowed.Match(written) {
				t.Fatalf("%q got through", written)
			}
		}
		if whole.String() != pieced.String() {
			t.Errorf("whole it gives %q, and in pieces %q", &whole, &pieced)
		}
	})
}
