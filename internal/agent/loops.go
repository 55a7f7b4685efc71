package agent

import (
	"hash/maphash"
	"strings"

	"albert/internal/dispatch"
)

// A turn ends after this many steps in a row that bring nothing new.
const (
	maxSameResults = 3  // only calls that were made before, with the same results
	maxSameCalls   = 10 // only calls that were made before, whatever came of them
)

// loops notices an agent that goes round in circles, of any length.
type loops struct {
	seen                   map[uint64]bool
	sameResults, sameCalls int
}

var loopSeed = maphash.MakeSeed()

// note takes in one call of the step under way.
func (l *loops) note(result dispatch.Result) {
	line, text := result.Line, result.Text
	if line.Proposal != "" {
		text = strings.ReplaceAll(text, line.Proposal, "") // a new id is no progress
	}
	if l.isNew([3]string{line.Tool, string(line.Arguments)}) {
		l.sameCalls = -1
	}
	if l.isNew([3]string{line.Tool, string(line.Arguments), "=" + text}) {
		l.sameResults = -1
	}
}

// endStep counts the step, which brings a count to 0 if it had anything new.
func (l *loops) endStep() error {
	l.sameResults++
	l.sameCalls++
	if l.sameResults >= maxSameResults || l.sameCalls >= maxSameCalls {
		return &dispatch.Stop{Reason: "The agent kept repeating the same calls without progress, so the turn was ended. Tell it what to try instead."}
	}
	return nil
}

func (l *loops) isNew(parts [3]string) bool {
	if l.seen == nil {
		l.seen = map[uint64]bool{}
	}
	key := maphash.Comparable(loopSeed, parts)
	known := l.seen[key]
	l.seen[key] = true
	return !known
}
