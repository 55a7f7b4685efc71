package channel

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/change"
	"albert/internal/gate"
	"albert/internal/store"
	"albert/internal/wording"
)

const (
	newCommand       = "/new"
	helpCommand      = "/help"
	stopCommand      = "/stop"
	undoCommand      = "/undo"
	remindersCommand = "/reminders"
)

func help() []string {
	return []string{
		"/new starts a new conversation.",
		"/stop ends the running turn, and drops the messages that wait.",
		"/undo takes back this conversation's last change to your files, and /undo ID that of the turn with that id.",
		"/reminders lists the reminders that wait, and says how to cancel one.",
		"A model's words stand behind │ or ┆. Receipts and cards are messages of their own.",
	}
}

// command gives the command that the owner typed, if the message is one.
func (m Incoming) command() (name, argument string) {
	words := strings.Fields(strings.ToLower(m.Text))
	known := []string{newCommand, stopCommand, undoCommand, remindersCommand, helpCommand, "/start", "/pair"}
	if m.File != nil || len(words) == 0 || !slices.Contains(known, words[0]) {
		return "", ""
	}
	for i, word := range words {
		words[i] = cmp.Or(strings.Trim(word, "`"), word) // a pasted id may come marked as code
	}
	return words[0], strings.Join(words[1:], " ")
}

// run carries out a command that waited its turn.
func (l *Line) run(ctx context.Context, s stored, command, argument string) error {
	switch command {
	case undoCommand:
		return l.undo(ctx, s, argument)
	case remindersCommand:
		answer, err := l.reminders(argument)
		if err != nil {
			return err
		}
		return l.finish(s, answer)
	case newCommand:
		if _, err := l.Courier.db.Exec(`UPDATE channel_pairings SET conversation = '', briefing = '' WHERE channel = ?`, string(l.Name)); err != nil {
			return err
		}
		return l.finishBare(s, "Started a new conversation.")
	case helpCommand:
		return l.finishBare(s, help()...)
	}
	return l.finish(s, remark(help()...))
}

// finishBare answers a command that takes no argument, and says so if it got one.
func (l *Line) finishBare(s stored, lines ...string) error {
	if command, argument := s.command(); argument != "" {
		lines = append(lines, "The agent did not get the words after "+command+"; send them again.")
	}
	if len(lines) == 0 {
		return l.finish(s, nil)
	}
	return l.finish(s, remark(lines...))
}

func (l *Line) autonomy() gate.Autonomy { return l.Agent.Dispatcher.Policy.Channels[l.Name] }

func (l *Line) mayChange() bool {
	return l.autonomy() == gate.Full || l.autonomy() == gate.AskBeforeChanges
}

func (l *Line) undo(ctx context.Context, s stored, id string) error {
	if !l.mayChange() {
		return l.finish(s, remark("The constitution lets this channel change nothing. Run `albert undo` instead."))
	}
	if id == "" && s.Replies {
		return l.finish(s, remark("Nothing was undone, since a reply names no turn. Send /undo and the id on its receipt, or /undo by itself for the last change."))
	}
	if id == "" {
		return l.aimUndo(s)
	}
	undone, err := l.Undo(ctx, api.Ref{ID: id})
	if err != nil {
		return l.finish(s, remark("Could not undo: "+err.Error()))
	}
	var p page
	p.say("Undid the turn " + undone.ID + ", which had made these changes:")
	p.files(undone.Files, undone.Changed)
	return l.finish(s, p.messages())
}

// aimUndo stores which change a bare /undo means, so that running it again
// after a crash cannot take back the one before.
func (l *Line) aimUndo(s stored) error {
	p, err := pairingOf(l.Courier.db, l.Name)
	if err != nil {
		return err
	}
	history, err := l.Agent.Dispatcher.Journal.History()
	if err != nil {
		return err
	}
	last := slices.IndexFunc(history, func(e change.Entry) bool {
		return p.conversation != "" && e.Conversation == p.conversation && !e.Undone
	})
	if last < 0 {
		return l.finish(s, remark("This conversation has no change to undo. For another, send /undo and the id on its receipt."))
	}
	s.Text = undoCommand + " " + history[last].ID
	_, err = l.Courier.db.Exec(`UPDATE channel_inbox SET message = ? WHERE position = ? AND message IS NOT NULL`, store.JSON{Of: s.Incoming}, s.position)
	return err
}

// obeyNext handles the oldest message that cannot wait for a turn to end.
func (l *Line) obeyNext(context.Context) (more bool, err error) {
	next, err := l.waiting(true, 1)
	if len(next) == 0 {
		return false, errors.Join(err, l.pointToCard())
	}
	switch s := next[0]; {
	case s.Button != "":
		return true, l.press(s)
	case s.Undelivered != "":
		return true, l.undelivered(s)
	default:
		return true, l.stop(s)
	}
}

// stop ends the running turn, whose receipt then follows, and drops the
// messages that were sent before it and have not begun.
func (l *Line) stop(s stored) error {
	l.starting.Lock()
	defer l.starting.Unlock()
	waiting, err := l.waiting(false, maxWaiting)
	if err != nil {
		return err
	}
	waiting = slices.DeleteFunc(waiting, func(other stored) bool { return other.position > s.position })
	dropped := 0
	for _, earlier := range waiting {
		err := l.Agent.Stop(earlier.turn)
		if isRefusal(err) {
			dropped++
			err = l.finish(earlier, nil)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case len(waiting) == 0:
		return l.finishBare(s, "Nothing is running.")
	case dropped > 0:
		return l.finishBare(s, "Dropped "+wording.Plural(dropped, "waiting message")+".")
	}
	return l.finishBare(s)
}
