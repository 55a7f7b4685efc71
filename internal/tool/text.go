package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Fit cuts a result to limit bytes, and says so.
func Fit(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + fmt.Sprintf("\n[The result was cut here; it has %d bytes in all.]", len(text))
}

// Rank gives the items that match a word of the query, best first. A rare word
// counts for more, and so does one in the name. No words match everything.
func Rank[T any](items []T, query string, text func(T) (name, description string)) (ranked []T) {
	const maxWords = 32
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return items
	}
	scores := make([]float64, len(items))
	for _, word := range words[:min(len(words), maxWords)] {
		weights := map[int]float64{}
		for i, item := range items {
			switch name, description := text(item); {
			case strings.EqualFold(name, query):
				weights[i] = 100
			case strings.Contains(strings.ToLower(name), word):
				weights[i] = 3
			case strings.Contains(strings.ToLower(description), word):
				weights[i] = 1
			}
		}
		for i, weight := range weights {
			scores[i] += weight / float64(len(weights))
		}
	}
	var order []int
	for i, score := range scores {
		if score > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for _, i := range order {
		ranked = append(ranked, items[i])
	}
	return ranked
}
