package memory

import (
	"cmp"
	"math"
	"slices"

	"albert/internal/store"
)

// FTS5's own ranking reads every row that holds a word, which for a common word
// is most of them. So this file ranks a bounded set of candidates: every row of
// a rare word, and of common words the newest rows, alone and together.

const (
	// depth is how many rows are read for a word. One that has as many is common.
	depth = 100
	// maxCombined is how many common words are looked for together.
	maxCombined = 4
)

// term is a word of a query.
type term struct {
	word string
	// newest holds up to depth rows of each shelf.
	newest [len(shelves)][]int64
	// rows estimates how many hold the word, and weight is the higher the fewer.
	rows, weight float64
}

// candidate is a row that holds some of the terms.
type candidate struct {
	shelf    int
	position int64
	score    float64
}

// weigh finds the words that occur, rarest first.
func weigh(db *store.DB, words []string) ([]term, error) {
	terms := make([]term, len(words))
	var total float64
	for s, on := range shelves {
		last, err := on.last(db)
		if err != nil {
			return nil, err
		}
		total += float64(last)
		for i := 0; i < len(words) && last > 0; i++ {
			rows, err := on.match(db, allOf(words[i]), depth)
			if err != nil {
				return nil, err
			}
			count := float64(len(rows))
			if len(rows) == depth {
				count *= float64(last) / float64(last-rows[depth-1]+1)
			}
			terms[i].word, terms[i].newest[s], terms[i].rows = words[i], rows, terms[i].rows+count
		}
	}
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.rows == 0 })
	for i := range terms {
		terms[i].weight = math.Log1p(total / terms[i].rows)
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.rows, b.rows) })
	return terms, nil
}

// rank gives the candidates of every shelf, best first: by the weight of the
// terms that they hold, then by trust, then the newest.
func rank(db *store.DB, terms []term, wanted int) ([]candidate, error) {
	var ranked []candidate
	for s := range shelves {
		holdings, err := gather(db, s, terms, wanted)
		if err != nil {
			return nil, err
		}
		for position, held := range holdings {
			c := candidate{shelf: s, position: position}
			for i, t := range terms {
				if held&(1<<i) != 0 {
					c.score += t.weight
				}
			}
			ranked = append(ranked, c)
		}
	}
	slices.SortFunc(ranked, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.shelf, b.shelf), cmp.Compare(b.position, a.position))
	})
	return ranked, nil
}

// gather gives candidate rows of one shelf, each with a bit for every term that
// it is known to hold.
func gather(db *store.DB, s int, terms []term, wanted int) (map[int64]uint64, error) {
	holdings := map[int64]uint64{}
	note := func(rows []int64, bits uint64) {
		for _, position := range rows {
			holdings[position] |= bits
		}
	}
	var rare, common []string
	var commonBits []uint64
	for i, t := range terms {
		note(t.newest[s], 1<<i)
		if found := len(t.newest[s]); found == depth {
			common, commonBits = append(common, t.word), append(commonBits, 1<<i)
		} else if found > 0 {
			rare = append(rare, t.word)
		}
	}
	for i := 0; i < len(common) && len(rare) > 0; i++ {
		rows, err := shelves[s].match(db, anyOf(rare...)+" AND "+allOf(common[i]), depth*len(rare))
		if err != nil {
			return nil, err
		}
		note(rows, commonBits[i])
	}
	for count := min(len(common), maxCombined); count > 1; count-- {
		rows, err := shelves[s].match(db, allOf(common[:count]...), wanted)
		if err != nil {
			return nil, err
		}
		for _, bit := range commonBits[:count] {
			note(rows, bit)
		}
		if len(rows) == wanted {
			break
		}
	}
	return holdings, nil
}
