package mail

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"albert/internal/contacts"
	"albert/internal/gate"
	"albert/internal/mail"
	"albert/internal/store"
)

// A reply that needs no question can hold whatever the agent has read, so there
// is little room in one, and there are few of them.
const (
	maxReplyBytes = 4000
	maxReplyAge   = 14 * 24 * time.Hour
	maxRemembered = 10_000
)

// Replies knows which mails the constitution's reply policy covers.
type Replies struct {
	Book *contacts.Book
	// Servers names, for each account, the server whose check of a sender counts.
	// Leave it empty if the policy is to ask.
	Servers map[string]string

	mu sync.Mutex
	// seen holds the authenticated mail that a tool has shown, since Describe
	// cannot ask the server. What is not here only asks.
	seen map[mail.ID]authentic
}

type authentic struct {
	sender   string
	received time.Time
}

func (r *Replies) see(shown ...mail.Summary) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, one := range shown {
		if sender, err := one.Sender(r.Servers[one.ID.Account]); err == nil && !one.Automatic {
			if r.seen == nil || len(r.seen) >= maxRemembered {
				r.seen = map[mail.ID]authentic{}
			}
			r.seen[one.ID] = authentic{sender, one.Received}
		}
	}
}

func (r *Replies) original(id mail.ID) (authentic, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	original, seen := r.seen[id]
	return original, seen
}

// key stays the same when a mail is moved, which changes its id.
func (a authentic) key() string { return fmt.Sprint(a.sender, " ", a.received.Unix()) }

// covered gives the mail that a letter answers, if the policy covers the letter.
func (r *Replies) covered(l *letter) *authentic {
	original, seen := r.original(l.answered)
	recipients := l.Recipients()
	if !seen || l.draft || len(l.paths) > 0 || len(recipients) != 1 || recipients[0] != original.sender ||
		len(l.Subject)+len(l.Body) > maxReplyBytes || time.Since(original.received) > maxReplyAge ||
		l.scope.Channel == gate.Mail { // there the sender would steer the answer that they get
		return nil
	}
	if known, _ := r.Book.TrustOf(original.sender); !known {
		return nil
	}
	earlier, err := store.Column[int](r.Book.DB, `SELECT 1 FROM mail_answered WHERE mail = ?`, original.key())
	if err != nil || len(earlier) > 0 {
		return nil
	}
	return &original
}

// spend uses up a mail's one reply. Two calls of one step can both have been covered.
func (r *Replies) spend(original authentic) error {
	added, err := store.Changed(r.Book.DB.Exec(`INSERT OR IGNORE INTO mail_answered (mail) VALUES (?)`, original.key()))
	if err == nil && !added {
		return errors.New("that mail has just been answered, so this was not sent; a further reply needs the owner's approval")
	}
	return err
}

// noteSent tells each recipient's contact of a mail, without its text.
func (r *Replies) noteSent(l *letter) (err error) {
	for _, recipient := range l.Recipients() {
		err = errors.Join(err, r.Book.Note(recipient, fmt.Sprintf("Albert sent a mail with the subject %q.", l.Subject)))
	}
	return err
}
