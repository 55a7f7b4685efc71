package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func holding(t testing.TB, values ...string) *Store {
	s := create(t, fileOptions(t))
	for i, value := range values {
		must(t, s.Set(fmt.Sprint("S", i), New(value), nil))
	}
	return s
}

func wrap(text string, width int, newline string) string {
	var lines []string
	for line := range slices.Chunk([]byte(text), width) {
		lines = append(lines, string(line))
	}
	return strings.Join(lines, newline)
}

func TestScrubFindsEverySpelling(t *testing.T) {
	const pem = "-----BEGIN DECOY-----\nabcdef\"\n-----END DECOY-----"
	s := holding(t, decoy, pem+"\n")
	inJSON, _ := json.Marshal(pem)
	for name, spelling := range map[string]string{
		"plain":         decoy,
		"base64":        base64.StdEncoding.EncodeToString([]byte(decoy)),
		"base64url":     base64.URLEncoding.EncodeToString([]byte(decoy)),
		"wrapped":       wrap(base64.StdEncoding.EncodeToString([]byte(decoy)), 10, "\r\n"),
		"hex":           wrap(hex.EncodeToString([]byte(decoy)), 60, "\n"),
		"upper hex":     fmt.Sprintf("%X", decoy),
		"query":         url.QueryEscape(decoy),
		"path":          url.PathEscape(decoy),
		"lines":         pem,
		"Windows lines": strings.ReplaceAll(pem, "\n", "\r\n"),
		"JSON":          strings.Trim(string(inJSON), `"`),
	} {
		got := s.Scrub("one\n\n" + spelling + "\ntwo " + spelling)
		if want := "one\n\n[secret]\ntwo [secret]"; got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestScrubFindsBase64AtAnyOffset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(n int) string {
		data := make([]byte, n)
		for i := range data {
			data[i] = byte('!' + random.IntN(94))
		}
		return string(data)
	}
	for range 500 {
		var s scrubber
		value, before, after := text(minScrubbed+random.IntN(100)), text(random.IntN(9)), text(random.IntN(9))
		s.learn(value)
		got := unwrap(s.scrub(wrap(base64.StdEncoding.EncodeToString([]byte(before+value+after)), 76, "\n")))
		left, right, found := strings.Cut(got, redacted)
		// One character on each side may share its bits with a neighbour.
		if !found || len(left) > len(before)*8/6+1 || len(strings.TrimRight(right, "=")) > len(after)*8/6+2 {
			t.Fatalf("%q between %q and %q gave %q", value, before, after, got)
		}
	}
}

func TestScrubLeavesNoPartOfOverlappingSecrets(t *testing.T) {
	s := holding(t, "abcdefgh", "abcdefgh-1234", "1234-wxyz")
	if got := s.Scrub("<abcdefgh-1234-wxyz> <abcdefgh>"); got != "<[secret]> <[secret]>" {
		t.Errorf("got %q", got)
	}
}

func TestScrubLeavesOrdinaryText(t *testing.T) {
	const text = "a test of\r\nx and decoy-7Hq2\n"
	if got := holding(t, "test", "x", decoy).Scrub(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestScrubFollowsTheVault(t *testing.T) {
	o := fileOptions(t)
	running, other := create(t, o), create(t, o)
	var seen string
	for _, value := range []string{"first-value", "second-value"} {
		must(t, other.Set(ModelKey, New(value), nil))
		seen += value
		if got := running.Scrub(seen); strings.Contains(got, "value") {
			t.Errorf("got %q", got)
		}
	}
}

func BenchmarkScrubTenSecrets(b *testing.B) {
	var values []string
	for range 10 {
		values = append(values, "sk-"+string(newKeyMaterial()))
	}
	s := holding(b, values...)
	for _, lines := range []int{16, 1024, 10240} {
		text := strings.Repeat("func (s *Store) Scrub(text string) string { return text } // ok\n", lines)
		b.Run(fmt.Sprint(len(text)>>10, "KiB"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				s.Scrub(text)
			}
		})
	}
}
