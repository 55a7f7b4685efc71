package agent

import (
	"hash/maphash"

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

func (l *loops) check(s *step) error {
	l.sameResults++
	l.sameCalls++
	for i, request := range s.Requests {
		if l.isNew([3]string{request.Tool, request.Arguments}) {
			l.sameCalls = 0
		}
		if l.isNew([3]string{request.Tool, request.Arguments, "=" + s.Results[i].Text}) {
			l.sameResults = 0
		}
	}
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
