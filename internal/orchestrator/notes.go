package orchestrator

import (
	"fmt"
	"time"

	"albert/internal/alert"
	"albert/internal/audit"
	"albert/internal/jobs"
	"albert/internal/setup"
)

// recordNote logs what happened while no orchestrator could, and alerts to a
// failed seal check, unless the owner has seen why, as after any upgrade.
func (c *core) recordNote(note setup.Note) error {
	entry := audit.Entry{Kind: "config", Summary: note.Summary}
	if note.Refusal {
		entry.Kind, entry.Outcome = alert.Seal, "failed"
	}
	if note.Refusal && !note.Reviewed {
		text := fmt.Sprintf("The seal did not hold on %s, so Albert refused to go on: %s. If that was not your doing, "+
			"see `albert audit list --kind seal`.", jobs.When(c.onOwnersClock(note.Time)), note.Summary)
		if _, err := (alert.Board{DB: c.db, Audit: c.audit}).Raise(alert.Seal, note.Time.Format(time.RFC3339Nano), "", text); err != nil {
			return err
		}
	}
	return c.audit.Commit(entry, note)
}
