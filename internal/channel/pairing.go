package channel

import (
	"crypto/rand"
	"crypto/subtle"
	"database/sql"
	"errors"
	"strings"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/clock"
	"albert/internal/gate"
	"albert/internal/store"
	"albert/internal/visible"
)

const (
	codeLength   = 10 // of base 32
	codeLifetime = 10 * time.Minute
	codeTries    = 5
)

// pairing is who may use a channel. Its zero value admits nobody.
type pairing struct {
	sender, chat, name, conversation, briefing string
	paired, heard                              time.Time
	code                                       string
	codeExpires                                time.Time
	codeClock                                  clock.Setting
	triesLeft                                  int
}

type querier interface {
	QueryRow(query string, arguments ...any) *sql.Row
}

func pairingOf(from querier, name gate.Channel) (p pairing, err error) {
	err = from.QueryRow(`SELECT sender, chat, name, conversation, briefing, paired, heard, code, code_expires, code_clock, tries_left
		FROM channel_pairings WHERE channel = ?`, string(name)).Scan(
		&p.sender, &p.chat, &p.name, &p.conversation, &p.briefing, store.Millis{Into: &p.paired}, store.Millis{Into: &p.heard},
		&p.code, store.Millis{Into: &p.codeExpires}, store.JSON{Of: &p.codeClock}, &p.triesLeft)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return p, err
}

func (p pairing) admits(m Incoming) bool { return p.sender != "" && m.Sender == p.sender }

func (p pairing) awaitsCode() bool {
	return p.triesLeft > 0 && !p.codeClock.Expired(p.codeExpires, codeLifetime)
}

// NewCode replaces any earlier code. Whoever is paired stays so until it is used.
func (c *Courier) NewCode(name gate.Channel) (api.PairingCode, error) {
	code := api.PairingCode{Code: rand.Text()[:codeLength], Expires: time.Now().Add(codeLifetime)}
	if err := c.alerts.Audit.Commit(audit.Entry{Kind: alertKind, Summary: "made a pairing code for " + string(name)}, nil); err != nil {
		return api.PairingCode{}, err
	}
	_, err := c.db.Exec(`INSERT INTO channel_pairings (channel, code, code_expires, tries_left, code_clock) VALUES (?1, ?2, ?3, ?4, ?5)
		ON CONFLICT DO UPDATE SET code = ?2, code_expires = ?3, tries_left = ?4, code_clock = ?5`,
		string(name), code.Code, code.Expires.UnixMilli(), codeTries, store.JSON{Of: clock.Current()})
	return code, err
}

// Forget unpairs a channel, and drops what waits to come in or go out.
func (c *Courier) Forget(name gate.Channel) error {
	return c.db.Durably(func(tx *sql.Tx) error { return forget(tx, name) })
}

func forget(tx *sql.Tx, name gate.Channel) error {
	for _, statement := range []string{
		`DELETE FROM channel_pairings WHERE channel = ?`,
		`DELETE FROM channel_buttons WHERE channel = ?`,
		`UPDATE channel_inbox SET message = NULL WHERE channel = ? AND message IS NOT NULL`,
		`UPDATE channel_outbox SET message = NULL WHERE channel = ? AND message IS NOT NULL`,
	} {
		if _, err := tx.Exec(statement, string(name)); err != nil {
			return err
		}
	}
	return nil
}

// State gives what is stored of a channel.
func (c *Courier) State(name gate.Channel) (api.Channel, error) {
	p, err := pairingOf(c.db, name)
	state := api.Channel{Owner: p.sender, OwnerName: p.name, Pairing: p.awaitsCode()}
	return state, errors.Join(err,
		c.db.QueryRow(`SELECT count(*) FROM channel_outbox WHERE channel = ? AND message IS NOT NULL`, string(name)).Scan(&state.Unsent))
}

// offeredCode finds a code that was typed after /pair or /start, or by itself.
// One that was pasted may come marked as code.
func offeredCode(text string) (code string, offered bool) {
	words := strings.Fields(strings.ToUpper(strings.ReplaceAll(text, "`", "")))
	switch {
	case len(words) == 2 && (words[0] == "/PAIR" || words[0] == "/START"):
		return words[1], true
	case len(words) == 1 && len(words[0]) == codeLength:
		return words[0], true
	}
	return "", false
}

func (p pairing) takes(code string) bool {
	return p.awaitsCode() && subtle.ConstantTimeCompare([]byte(code), []byte(p.code)) == 1
}

// pair makes the sender of the right code the owner, in place of any other.
func pair(tx *sql.Tx, name gate.Channel, earlier pairing, m Incoming) error {
	if !earlier.admits(m) {
		if err := forget(tx, name); err != nil {
			return err
		}
	}
	_, err := tx.Exec(`INSERT INTO channel_pairings (channel, sender, chat, name, paired, heard) VALUES (?1, ?2, ?3, ?4, ?5, ?5)
		ON CONFLICT DO UPDATE SET code = '', tries_left = 0, heard = ?5`, string(name), m.Sender, m.Chat, shownName(m), m.Sent.UnixMilli())
	return err
}

func shownName(m Incoming) string { return visible.Line(visible.Clip(m.Name, 64)) }
