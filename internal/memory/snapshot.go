package memory

import (
	"database/sql"
	"errors"
	"slices"
	"time"

	"albert/internal/store"
)

const (
	snapshotBytes = 4 << 10
	// A change is significant from this many facts, or from a tenth of them.
	significantFacts = 5
)

// snapshot is what the judge is shown.
type snapshot struct {
	// day is when the facts were last compared with memory.
	day   string
	facts []string
}

// Snapshot gives high-trust facts for the judge, oldest first. They are the same
// all day and across restarts, so that cached prompts and verdicts stay good,
// and move on to a new day only with a significant change. That lag is on
// purpose. Only what the owner takes back goes at once.
func (b *Book) Snapshot() ([]string, error) {
	b.snapshotMu.Lock()
	defer b.snapshotMu.Unlock()
	today := b.now().Format(time.DateOnly)
	if b.snapshot.day == today {
		return b.snapshot.facts, nil
	}
	var stored snapshot
	err := b.db.QueryRow(`SELECT day, facts FROM memory_snapshots`).Scan(&stored.day, store.JSON{Of: &stored.facts})
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	if stored.day != today {
		if stored, err = b.retake(stored.facts, today); err != nil {
			return nil, err
		}
	}
	b.snapshot = stored
	return stored.facts, nil
}

func (b *Book) retake(old []string, today string) (taken snapshot, err error) {
	entries, err := b.Facts(snapshotBytes)
	if err != nil {
		return taken, err
	}
	taken.day = today
	for _, e := range slices.Backward(entries) {
		taken.facts = append(taken.facts, e.Text)
	}
	if changed := absent(taken.facts, old) + absent(old, taken.facts); changed < significantFacts && changed*10 < len(old) {
		taken.facts = old
	}
	_, err = b.db.Exec(`INSERT OR REPLACE INTO memory_snapshots (day, facts) VALUES (?, ?)`, taken.day, store.JSON{Of: taken.facts})
	return taken, err
}

// absent counts the facts that others lacks.
func absent(facts, others []string) (count int) {
	for _, fact := range facts {
		if !slices.Contains(others, fact) {
			count++
		}
	}
	return count
}

// withdraw drops a snapshot that may show an entry which the owner has changed
// or forgotten. It belongs inside withdrawing.
func withdraw(tx *sql.Tx, e Entry) error {
	if !e.Trusted || e.Pending {
		return nil
	}
	_, err := tx.Exec(`DELETE FROM memory_snapshots`)
	return err
}

// withdrawing is write for a change that may withdraw. No snapshot is taken meanwhile.
func (b *Book) withdrawing(change func(*sql.Tx) error) error {
	b.snapshotMu.Lock()
	defer b.snapshotMu.Unlock()
	b.snapshot = snapshot{}
	return b.write(change)
}
