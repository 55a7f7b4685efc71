package reader

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"albert/internal/visible"
)

// These bound what one question can cost.
const (
	minPartBytes = 1000
	maxPartBytes = 150_000
	maxParts     = 4
	maxWords     = 40
)

// split cuts valid text into parts of at most size bytes, between lines or words where it can.
func split(text string, size int) (parts []string) {
	for len(text) > size {
		part := visible.Head(text, size)
		for _, gap := range []string{"\n\n", "\n", " "} {
			if at := strings.LastIndex(part, gap); at > size*3/4 {
				part = part[:at+len(gap)]
				break
			}
		}
		parts, text = append(parts, part), text[len(part):]
	}
	return append(parts, text)
}

// choose gives the indexes of the parts to read, in order: the first, and those
// richest in the question's rarer words.
func choose(parts []string, question string) []int {
	indexes := make([]int, len(parts))
	for index := range indexes {
		indexes[index] = index
	}
	if len(parts) <= maxParts {
		return indexes
	}
	scores := score(parts, question)
	slices.SortStableFunc(indexes[1:], func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return slices.Sorted(slices.Values(indexes[:maxParts]))
}

func score(parts []string, question string) []float64 {
	lowered := make([]string, len(parts))
	for index, part := range parts {
		lowered[index] = strings.ToLower(part)
	}
	words := strings.FieldsFunc(strings.ToLower(question), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	scores, counts := make([]float64, len(parts)), make([]int, len(parts))
	for _, word := range words[:min(len(words), maxWords)] {
		holders := 0
		for index, part := range lowered {
			counts[index] = strings.Count(part, word)
			holders += min(counts[index], 1)
		}
		rarity := math.Log(float64(len(parts)+1) / float64(holders+1))
		for index, count := range counts {
			scores[index] += rarity * math.Log1p(float64(count))
		}
	}
	return scores
}
