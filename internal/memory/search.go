package memory

import (
	"context"
	"slices"
	"unicode/utf8"

	"albert/api"
	"albert/internal/store"
)

const (
	maxQueryChars = api.MaxMemoryChars
	// maxTerms is how many keywords of a query count.
	maxTerms = 16
	// relevant is the share of the best score below which a match is noise. Leaving
	// noise out also keeps its labels out of the conversation that asked.
	relevant = 0.6
)

// Query is a search.
type Query struct {
	Text  string
	Limit int
	// From is the conversation that asks. Its own turns are left out while it
	// still holds them all.
	From string
}

// Search ranks memories and past turns, best first. It ignores case, accents and
// the endings of English words, and takes no part of the query as an operator.
func (b *Book) Search(ctx context.Context, query Query) ([]Entry, error) {
	if utf8.RuneCountInString(query.Text) > maxQueryChars {
		return nil, api.Invalid("the query is over %d characters; use a few words", maxQueryChars)
	}
	words := keywords(query.Text)
	if err := b.Tidy(ctx); err != nil {
		return nil, err
	}
	if err := b.loadIndex(); err != nil {
		return nil, err
	}
	terms, err := weigh(b.db, words[:min(len(words), maxTerms)])
	if err != nil {
		return nil, store.Explain(err)
	}
	ranked, err := rank(b.db, terms, query.Limit)
	if err != nil {
		return nil, store.Explain(err)
	}
	words = words[:0]
	for _, t := range terms {
		words = append(words, t.word)
	}
	return b.best(ranked, words, query)
}

// best loads the first candidates that may be shown. Past turns take at most
// half of the places, since one subject tends to fill many of them.
func (b *Book) best(ranked []candidate, words []string, query Query) ([]Entry, error) {
	found := []Entry{}
	// Only a memory sets the floor for memories: a long turn holds many words by chance.
	var floor, turnFloor float64
	turnsLeft := (query.Limit + 1) / 2
	for _, c := range ranked {
		if len(found) == query.Limit || c.score < floor {
			break
		}
		var loaded []Entry
		var err error
		if shelves[c.shelf] != turnShelf {
			loaded, err = b.newest(1, `position = ?`, c.position)
		} else if turnsLeft > 0 && c.score >= turnFloor {
			loaded, err = b.loadTurn(c.position, words, query.From)
			loaded = slices.DeleteFunc(loaded, func(turn Entry) bool { return slices.ContainsFunc(found, turn.repeats) })
			turnsLeft -= len(loaded)
		}
		if err != nil {
			return nil, store.Explain(err)
		}
		for _, e := range loaded {
			found, turnFloor = append(found, e), max(turnFloor, c.score*relevant)
			if !e.PastTurn {
				floor = max(floor, c.score*relevant)
			}
		}
	}
	return found, nil
}

// repeats reports whether a past turn only tells again what was found already.
func (e Entry) repeats(found Entry) bool { return found.Turn == e.Turn || found.Text == e.Text }

func (b *Book) loadTurn(position int64, words []string, from string) ([]Entry, error) {
	turns, err := b.pastTurns(`p.position = ?`, position)
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	if p := turns[0]; !p.halted && (p.turn.Conversation != from || p.compacted) {
		return []Entry{p.entry(words)}, nil
	}
	return nil, nil
}
