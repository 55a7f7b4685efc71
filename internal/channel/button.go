package channel

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"slices"
	"time"

	"albert/api"
	"albert/internal/home"
	"albert/internal/store"
)

// ask posts a card, unless it is closed or its buttons are out already.
func (l *Line) ask(approval api.Approval) error {
	if !l.isOpen(approval.ID) {
		return nil
	}
	messages, choices := card(approval)
	question := &messages[len(messages)-1]
	return l.commit(func(tx *sql.Tx) error {
		if out, err := exists(tx, `SELECT 1 FROM channel_buttons WHERE card = ?`, approval.ID); out || err != nil {
			return err
		}
		p, err := pairingOf(tx, l.Name)
		if err != nil || p.sender == "" {
			return err
		}
		for _, choice := range choices {
			button := Button{ID: rand.Text(), Label: choice.label}
			question.Buttons = append(question.Buttons, button)
			if _, err := tx.Exec(`INSERT INTO channel_buttons (id, channel, sender, card, answer, expires) VALUES (?, ?, ?, ?, ?, ?)`,
				button.ID, string(l.Name), p.sender, approval.ID, store.JSON{Of: choice.answer}, approval.Expires.UnixMilli()); err != nil {
				return err
			}
		}
		return post(tx, l.Name, home.NewID(), messages)
	})
}

func (l *Line) isOpen(card string) bool {
	return slices.ContainsFunc(l.Agent.Dispatcher.Desk.List(), func(open api.Approval) bool { return open.ID == card })
}

// pointToCard says, once for each card, why a message such as "yes" gets no answer.
func (l *Line) pointToCard() error {
	waiting, err := l.waiting(false, 2) // the first is the turn that asks
	if len(waiting) < 2 {
		return err
	}
	cards, err := store.Column[string](l.Courier.db,
		`SELECT DISTINCT card FROM channel_buttons WHERE channel = ?`, string(l.Name))
	at := slices.IndexFunc(cards, l.isOpen)
	if at < 0 {
		return err
	}
	return l.commit(func(tx *sql.Tx) error {
		return post(tx, l.Name, "behind:"+cards[at],
			remark("Your message waits until card "+cards[at][:6]+" is answered, which words cannot do. Tap one of its buttons, or send /stop."))
	})
}

// press gives a button's answer, and spends every button of its card.
func (l *Line) press(s stored) error {
	closed := remark("That button no longer works. `albert approvals list` shows the cards that are open.")
	answers, err := store.ListJSON[api.Answer](l.Courier.db, `SELECT answer FROM channel_buttons WHERE id = ? AND channel = ? AND sender = ? AND expires > ?`,
		s.Button, string(l.Name), s.Sender, time.Now().UnixMilli())
	if err != nil {
		return err
	}
	if len(answers) == 0 {
		return l.finish(s, closed)
	}
	answer := answers[0]
	desk := l.Agent.Dispatcher.Desk
	before := desk.List()
	err = desk.Answer(answer)
	said := remark(taken(answer, before, desk.List())...)
	said[0].Quiet = true
	switch {
	case isRefusal(err):
		said = closed
	case err != nil:
		return err
	}
	_, err = l.Courier.db.Exec(`DELETE FROM channel_buttons WHERE card = ?`, answer.ID)
	return errors.Join(err, l.finish(s, said))
}

// taken tells the owner what came of an answer.
func taken(answer api.Answer, before, after []api.Approval) []string {
	if !answer.Approve {
		return []string{"Card " + answer.ID[:6] + ": you said no."}
	}
	lines := []string{"Card " + answer.ID[:6] + ": you said yes."}
	for _, card := range before {
		if answer.Grant && card.Item > 1 && card.ID != answer.ID && !slices.ContainsFunc(after, func(open api.Approval) bool { return open.ID == card.ID }) {
			lines = append(lines, "Card "+card.ID[:6]+" needs no answer now.")
		}
	}
	return lines
}

// undelivered takes back every yes that is on offer, since the lost message may
// have been a part of its card.
func (l *Line) undelivered(s stored) error {
	if _, err := l.Courier.db.Exec(`DELETE FROM channel_buttons WHERE channel = ? AND answer ->> 'approve'`, string(l.Name)); err != nil {
		return err
	}
	l.alert(s.ID, "a message was accepted and then not delivered: "+s.Undelivered)
	return l.finish(s, nil)
}
