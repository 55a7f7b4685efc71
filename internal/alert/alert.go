// Package alert keeps what the owner should know until the owner dismisses it.
package alert

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/store"
)

// The kinds of alert.
const (
	Credential = "credential"
	Concern    = "concern"
	Judge      = "judge"
	Halt       = "halt"
	Call       = "call"
	Files      = "files"
	Audit      = "audit"
	Seal       = "seal"
)

// Board stores alerts.
type Board struct {
	DB    *store.DB
	Audit *audit.Log
}

// Raise tells the owner, once for each subject of a kind. It reports whether
// the owner has dismissed that subject.
func (b Board) Raise(kind, subject, conversation, text string) (dismissed bool, err error) {
	sum := sha256.Sum256([]byte(kind + "\x00" + subject))
	id := hex.EncodeToString(sum[:8])
	known, err := store.Column[bool](b.DB, `SELECT dismissed FROM alerts WHERE id = ?`, id)
	if err != nil || len(known) > 0 {
		return err == nil && known[0], err
	}
	if _, err := b.DB.Exec(`INSERT OR IGNORE INTO alerts (id, time, kind, conversation, text) VALUES (?, ?, ?, ?, ?)`,
		id, time.Now().UnixMilli(), kind, conversation, text); err != nil {
		return false, err
	}
	_, err = b.Audit.Append(audit.Entry{Kind: "alert", Conversation: conversation, Summary: text}, nil)
	return false, err
}

// List gives the alerts that stand, newest first.
func (b Board) List() ([]api.Alert, error) {
	return store.List(b.DB, func(a *api.Alert) []any {
		return []any{&a.ID, store.Millis{Into: &a.Time}, &a.Kind, &a.Conversation, &a.Text}
	}, `SELECT id, time, kind, conversation, text FROM alerts WHERE NOT dismissed ORDER BY time DESC`)
}

// Dismiss takes an alert down for good.
func (b Board) Dismiss(id string) error {
	texts, err := store.Column[string](b.DB, `SELECT text FROM alerts WHERE id = ? AND NOT dismissed`, id)
	if err != nil {
		return err
	}
	if len(texts) == 0 {
		return api.NotFound("there is no alert %q; `albert alerts list` shows those that stand", id)
	}
	if err := b.Audit.Commit(audit.Entry{Kind: "alert", Summary: "dismissed: " + texts[0]}, nil); err != nil {
		return err
	}
	_, err = b.DB.Exec(`UPDATE alerts SET dismissed = 1 WHERE id = ?`, id)
	return err
}
