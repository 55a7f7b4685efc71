package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"sort"
	"strings"
	"sync"
)

// minScrubbed is the length of the shortest value that is scrubbed. Shorter
// ones, such as the "x" or "test" that a local server takes for a key, occur in
// ordinary text.
const minScrubbed = 6

// scrubber finds known values in text.
type scrubber struct {
	mu    sync.RWMutex
	known []func() spellings // Closures, for the same reason as in Value.
}

// spellings are the ways to write one value.
type spellings struct {
	value string
	exact []string
	// wrappable ones are found even when line breaks run through them.
	wrappable []string
}

type span struct{ start, end int }

func (s *scrubber) learn(value string) {
	value = strings.TrimSpace(value)
	if len(value) < minScrubbed {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.ContainsFunc(s.known, func(known func() spellings) bool { return known().value == value }) {
		s.known = append(s.known, sync.OnceValue(func() spellings { return spell(value) }))
	}
}

// Spellings lists v in plain and in the common encodings. It is empty for a
// value that is too short to be told from ordinary text.
func (v Value) Spellings() []string {
	value := strings.TrimSpace(v.Reveal())
	if len(value) < minScrubbed {
		return nil
	}
	all := spell(value)
	return append(all.exact, all.wrappable...)
}

func spell(value string) spellings {
	quoted, _ := json.Marshal(value) // A string always marshals.
	query := url.QueryEscape(value)
	exact := []string{string(quoted[1 : len(quoted)-1]), query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value)}
	hexed := hex.EncodeToString([]byte(value))
	wrappable := []string{unwrap(value), hexed, strings.ToUpper(hexed)}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for lead := range 3 {
			// Inside a longer text a value starts at one of three offsets. Keep the
			// characters that do not depend on its neighbours.
			encoded := encoding.EncodeToString(append(make([]byte, lead), value...))
			wrappable = append(wrappable, encoded[(lead*8+5)/6:(lead+len(value))*8/6])
		}
	}
	slices.Sort(exact)
	slices.Sort(wrappable)
	exact = slices.DeleteFunc(slices.Compact(exact), func(spelling string) bool { return spelling == value })
	return spellings{value, exact, slices.Compact(wrappable)}
}

func (s *scrubber) scrub(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	unwrapped := unwrap(text)
	var exact, wrapped []span
	for _, known := range s.known {
		exact = appendMatches(exact, text, known().exact)
		wrapped = appendMatches(wrapped, unwrapped, known().wrappable)
	}
	return redact(text, append(exact, rewrap(text, wrapped)...))
}

func unwrap(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n", ""), "\r", "")
}

// rewrap turns spans of unwrap(text) into spans of text.
func rewrap(text string, spans []span) []span {
	if len(spans) == 0 {
		return nil
	}
	var breaks []int // Where in the unwrapped text each removed byte stood.
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' {
			breaks = append(breaks, i-len(breaks))
		}
	}
	for i, s := range spans {
		spans[i] = span{s.start + sort.SearchInts(breaks, s.start+1), s.end + sort.SearchInts(breaks, s.end)}
	}
	return spans
}

func appendMatches(spans []span, text string, needles []string) []span {
	for _, needle := range needles {
		for from := 0; ; {
			at := strings.Index(text[from:], needle)
			if at < 0 {
				break
			}
			from += at + len(needle)
			spans = append(spans, span{from - len(needle), from})
		}
	}
	return spans
}

// redact replaces the spans, and overlapping ones as one, so that a secret
// that holds part of another leaves nothing behind.
func redact(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(redacted)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}
