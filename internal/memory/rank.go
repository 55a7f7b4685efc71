package memory

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"albert/internal/store"
)

// FTS5's own ranking reads every row that holds a word, which for a common word
// is most of them. So this file ranks a bounded set of candidates: every row of
// a rare word, and of common words the newest rows, alone and together.

const (
	// depth is how many rows are read for a word. One that has as many is common.
	depth = 100
	// maxCombined is how many of the common words, rarest first, are looked for with others.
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
		found, err := gather(db, s, terms, wanted)
		if err != nil {
			return nil, err
		}
		for position, held := range found {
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

// holdings has, for each candidate row, a bit for every term that it is known to hold.
type holdings map[int64]uint

func (h holdings) note(rows []int64, held uint) {
	for _, position := range rows {
		h[position] |= held
	}
}

// gather gives the candidates of one shelf.
func gather(db *store.DB, s int, terms []term, wanted int) (holdings, error) {
	found := holdings{}
	var rare []string
	var common []int
	for i, t := range terms {
		found.note(t.newest[s], 1<<i)
		if rows := len(t.newest[s]); rows == depth {
			common = append(common, i)
		} else if rows > 0 {
			rare = append(rare, t.word)
		}
	}
	common = common[:min(len(common), maxCombined)]
	for i := 0; i < len(common) && len(rare) > 0; i++ {
		rows, err := shelves[s].match(db, anyOf(rare...)+" AND "+allOf(terms[common[i]].word), depth*len(rare))
		if err != nil {
			return nil, err
		}
		found.note(rows, 1<<common[i])
	}
	return found, found.combine(db, shelves[s], terms, common, wanted)
}

// combine adds the rows that hold the most of the common terms together.
func (h holdings) combine(db *store.DB, on shelf, terms []term, common []int, wanted int) error {
	for size, added := len(common), 0; size > 1 && added == 0; size-- {
		for choice := uint(0); choice < 1<<len(common) && added < wanted; choice++ {
			if bits.OnesCount(choice) != size {
				continue
			}
			var words []string
			var held uint
			for n, i := range common {
				if choice&(1<<n) != 0 {
					words, held = append(words, terms[i].word), held|1<<i
				}
			}
			rows, err := on.match(db, allOf(words...), wanted)
			if err != nil {
				return err
			}
			h.note(rows, held)
			added += len(rows)
		}
	}
	return nil
}
