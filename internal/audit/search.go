package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	defaultPage, maxPage = 50, 1000
	// One page reads at most this much of the log. Looking for text decrypts
	// every summary, so it gets less.
	pageBytes, textPageBytes = 16 << 20, 4 << 20
	// parseCost is what checking and parsing a line costs, in bytes read.
	parseCost = 2 << 10
)

// Query filters the log. An empty field matches everything.
type Query struct {
	// Before is the next of the previous page.
	Before int64
	// Limit is 50 if it is not positive, and at most 1,000.
	Limit                                      int
	Kind, Conversation, Tool, Verdict, Outcome string
	// Each word of Text is looked for, in any case, in the summary and the other fields of an Entry.
	Text string
}

// Search gives one page of matching entries, newest first. The work for a page
// is bounded, so a page can be short or empty; only a next of 0 ends the search.
// An entry that was changed on disk is listed as KindDamaged.
func (l *Log) Search(q Query) (entries []Entry, next int64, err error) {
	limit, budget := min(q.Limit, maxPage), pageBytes
	if limit <= 0 {
		limit = defaultPage
	}
	if q.Text != "" {
		budget = textPageBytes
	}
	before := l.Head() + 1
	if q.Before > 0 {
		before = min(before, q.Before)
	}
	f := newFilter(q)
	for line, err := range l.linesBefore(before) {
		if err != nil {
			return nil, 0, err
		}
		seq := seqOf(line)
		if seq == 0 || seq >= before {
			continue
		}
		if next != 0 && (len(entries) == limit || budget <= 0) {
			return entries, next, nil
		}
		next, budget = seq, budget-len(line)
		if !f.mayMatch(l.keys, line) {
			continue
		}
		budget -= parseCost
		if e, ok := f.match(l.keys, line); ok {
			entries = append(entries, e)
		}
	}
	return entries, 0, nil
}

// filter decides on a line's bytes where it can, since parsing costs far more.
type filter struct {
	members [][]byte
	// words are in lower case, and wordsInJSON are how a header would spell them.
	words       []string
	wordsInJSON [][]byte
}

func newFilter(q Query) filter {
	f := filter{words: strings.Fields(strings.ToLower(q.Text))}
	for _, word := range f.words {
		quoted := quote(word)
		f.wordsInJSON = append(f.wordsInJSON, quoted[1:len(quoted)-1])
	}
	for name, value := range map[string]string{
		"kind": q.Kind, "conversation": q.Conversation, "tool": q.Tool, "verdict": q.Verdict, "outcome": q.Outcome,
	} {
		if value != "" {
			f.members = append(f.members, fmt.Appendf(nil, "%q:%s", name, quote(value)))
		}
	}
	return f
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return quoted
}

func (f filter) mayMatch(k keys, line []byte) bool {
	header := headerOf(line)
	for _, member := range f.members {
		if !bytes.Contains(header, member) {
			return false
		}
	}
	if len(f.words) == 0 {
		return true
	}
	header = bytes.ToLower(header)
	for i, word := range f.words {
		if !bytes.Contains(header, f.wordsInJSON[i]) {
			summary, err := k.decrypt(line, summaryMember)
			return err != nil || strings.Contains(strings.ToLower(string(summary)), word)
		}
	}
	return true
}

// match decides on a line that may match.
func (f filter) match(k keys, line []byte) (Entry, bool) {
	e, err := k.entry(line)
	if err != nil {
		return Entry{Seq: seqOf(line), Kind: KindDamaged, Summary: "this entry was changed; run `albert audit verify`"}, true
	}
	fields := strings.ToLower(strings.Join([]string{e.Summary, e.Kind, e.Conversation, e.Turn, e.Call, e.Tool, e.Verdict, e.Rule, e.Outcome}, " "))
	return e, !slices.ContainsFunc(f.words, func(word string) bool { return !strings.Contains(fields, word) })
}
