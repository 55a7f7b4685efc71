// Package audit keeps the record of everything Albert did: append-only JSON
// Lines, chained with a keyed hash, whose head is anchored in a file beside
// the folder so that a cut tail shows.
package audit

import (
	"encoding/json"
	"errors"
	"time"
)

// The kinds of entry that the log writes about itself.
const (
	// KindRecovered records a half-written line that a crash left behind.
	KindRecovered = "audit-recovered"
	// KindDamaged records that the log was found cut or changed. A log that
	// holds one never verifies again.
	KindDamaged = "audit-damaged"
)

var (
	// ErrNotFound means that the log has no entry with that number.
	ErrNotFound = errors.New("no such audit entry")
	// ErrDamaged means that the log is not as it was written.
	ErrDamaged = errors.New("the audit log is damaged")
)

// Entry is one event. Its Summary is encrypted on disk; its other fields are
// not, so they hold names and ids only.
type Entry struct {
	Seq                                                          int64
	Time                                                         time.Time
	Kind, Conversation, Turn, Call, Tool, Verdict, Rule, Outcome string
	Summary                                                      string
}

// Record is an entry with its detail, which is encrypted on disk.
type Record struct {
	Entry
	Detail json.RawMessage
}
