package judge

import (
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"time"

	"albert/internal/clock"
	"albert/internal/store"
)

// lifetime is how long a verdict is reused, and a malformed reply counted.
const lifetime = time.Hour

type key [sha256.Size]byte

// ledger is the judge's part of the store: cached verdicts and recent failures.
// Trouble with the store never allows a call, so it is not an error here.
type ledger struct {
	db *store.DB
	// judge identifies the prompt, the constitution and the model.
	judge key
	now   func() time.Time
}

func newLedger(o Options) *ledger {
	return &ledger{
		db:    o.DB,
		judge: hash([]byte(systemPrompt), []byte(o.Constitution.Hash), []byte(o.Pin)),
		now:   time.Now,
	}
}

// keyOf covers the effects too: the same arguments can lead to another file.
func (l *ledger) keyOf(q Question, memory string) key {
	return hash(l.judge[:], []byte(memory), []byte(q.Tool), []byte(q.ToolHash), q.Schema, q.Arguments,
		[]byte(q.Channel), []byte{byte(q.Labels)}, []byte(encode(q.Effects)))
}

func hash(parts ...[]byte) (sum key) {
	h := sha256.New()
	for _, part := range parts {
		h.Write(binary.AppendUvarint(sum[:0], uint64(len(part))))
		h.Write(part)
	}
	h.Sum(sum[:0])
	return sum
}

func (l *ledger) verdict(k key) (v verdict, found bool) {
	var expires int64
	var setting clock.Setting
	kept, err := store.List(l.db, func(v *verdict) []any {
		return []any{&v.Verdict, &v.Explanation, &v.Confidence, &expires, store.JSON{Of: &setting}}
	}, `SELECT verdict, explanation, confidence, expires, clock FROM judge_verdicts WHERE key = ? AND expires - ? BETWEEN 1 AND ?`,
		k[:], l.now().Unix(), lifetime.Seconds())
	if err != nil || len(kept) == 0 || !setting.Carry(time.Unix(expires, 0)).After(l.now()) {
		return v, false
	}
	return kept[0], true
}

// remember caches verdicts. One that is lost is asked for again.
func (l *ledger) remember(verdicts map[key]verdict) {
	now := l.now()
	all := []store.Statement{store.SQL(`DELETE FROM judge_verdicts WHERE expires <= ?`, now.Unix())}
	for k, v := range verdicts {
		all = append(all, store.SQL(`INSERT OR REPLACE INTO judge_verdicts (key, verdict, explanation, confidence, expires, clock)
			VALUES (?, ?, ?, ?, ?, ?)`, k[:], v.Verdict, v.Explanation, v.Confidence, now.Add(lifetime).Unix(), store.JSON{Of: clock.Current()}))
	}
	_ = l.db.ExecAll(all...)
}

// Expire deletes the cached verdicts and the counted failures whose time is up.
func Expire(db *store.DB, now time.Time) error {
	_, verdicts := db.Exec(`DELETE FROM judge_verdicts WHERE expires <= ?`, now.Unix())
	_, failures := db.Exec(`DELETE FROM judge_failures WHERE expires <= ?`, now.Unix())
	return errors.Join(verdicts, failures)
}

// countFailure adds a malformed reply and returns the conversation's recent
// total. If it cannot count, it assumes the worst.
func (l *ledger) countFailure(conversation string) (failures int) {
	now := l.now()
	err := l.db.Tx(func(tx *sql.Tx) error {
		_, pruned := tx.Exec(`DELETE FROM judge_failures WHERE expires <= ?`, now.Unix())
		_, added := tx.Exec(`INSERT INTO judge_failures (conversation, expires) VALUES (?, ?)`, conversation, now.Add(lifetime).Unix())
		return errors.Join(pruned, added,
			tx.QueryRow(`SELECT count(*) FROM judge_failures WHERE conversation = ?`, conversation).Scan(&failures))
	})
	if err != nil {
		return haltAfter
	}
	return failures
}
