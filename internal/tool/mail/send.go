package mail

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/mail"
	"albert/internal/mail/address"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/visible"
)

const maxFiles = 20

type sendArguments struct {
	To, Cc, Bcc, Attachments []string
	Subject, Body, Account   string
	ReplyTo                  string `json:"reply_to"`
	Draft                    bool
}

// letter is one call of send_email. freeze completes it, and run sends exactly that.
type letter struct {
	mail.Outgoing
	scope    tool.Scope
	client   *mail.Client
	draft    bool
	answered mail.ID
	paths    []layer.Path
	digest   string
	// covered is the mail answered, if the reply policy covers the letter.
	covered *authentic
}

func (m *mailboxes) describeSend(scope tool.Scope, arguments sendArguments) (tool.Action, error) {
	l, err := m.letterOf(scope, arguments)
	if err != nil {
		return tool.Action{}, err
	}
	effects := gate.Effects{Declared: true, Irreversible: !l.draft, Undoable: l.draft, Reads: l.paths, ReadsOwnerData: arguments.ReplyTo != ""}
	effects.Accounts = []string{l.client.Name}
	// A draft's recipients count too: it is one click from being sent.
	for _, recipient := range l.Recipients() {
		effects.Destinations = append(effects.Destinations, gate.Destination{Kind: gate.Recipient, Name: recipient})
	}
	var answered []gate.Destination
	if l.covered = m.replies.covered(l); l.covered != nil {
		answered = effects.Destinations
	}
	return tool.Action{
		Effects: effects, Summary: l.summary(), Answered: answered, Outbox: true, Freeze: l.freeze,
		Run: func(ctx context.Context) (tool.Result, error) { return outcome(m.post(ctx, l)) },
	}, nil
}

func (m *mailboxes) letterOf(scope tool.Scope, arguments sendArguments) (l *letter, err error) {
	l = &letter{scope: scope, draft: arguments.Draft, Outgoing: mail.Outgoing{Subject: arguments.Subject, Body: arguments.Body}}
	if l.client, l.answered, err = m.find(scope, arguments.ReplyTo, arguments.Account); err != nil {
		return nil, err
	}
	if err := cmp.Or(normalise(&l.To, arguments.To), normalise(&l.Cc, arguments.Cc), normalise(&l.Bcc, arguments.Bcc), l.Check()); err != nil {
		return nil, err
	}
	switch {
	case !l.draft && len(l.Recipients()) == 0:
		return nil, errors.New("give the recipients in to, also for a reply")
	case !l.draft && l.client.SMTP == "":
		return nil, fmt.Errorf("the account %s has no SMTP server, so it can only save drafts", l.client.Name)
	case len(arguments.Attachments) > maxFiles:
		return nil, fmt.Errorf("a mail can have %d attachments", maxFiles)
	}
	for _, name := range arguments.Attachments {
		path, err := scope.Files.Resolve(name)
		if err != nil {
			return nil, err
		}
		// freeze reads before the owner is asked, which only a declared folder allows.
		if path.Layer == layer.Undeclared {
			return nil, fmt.Errorf("%q is outside the declared folders, so it cannot be attached; the owner can copy it into one", visible.Clip(name, 200))
		}
		l.paths = append(l.paths, path)
	}
	return l, nil
}

func normalise(into *[]string, texts []string) error {
	for _, text := range texts {
		normal, err := address.Normal(text)
		if err != nil {
			return err
		}
		*into = append(*into, normal)
	}
	return nil
}

func (l *letter) summary() string {
	summary := "to " + cmp.Or(strings.Join(l.Recipients(), ", "), "no one yet")
	if l.draft {
		summary = "a draft " + summary
	}
	if l.Subject != "" {
		summary += ": " + visible.Line(l.Subject)
	}
	return summary
}

// freeze gathers, for the card, all that goes out and is not in the arguments.
func (l *letter) freeze(ctx context.Context) (frozen tool.Frozen, err error) {
	details := []api.Detail{{Name: "From", Text: l.client.Address}}
	if l.answered.UID != 0 {
		original, err := l.client.Describe(ctx, l.answered)
		if err != nil {
			return frozen, err
		}
		details = append(details, l.answer(original)...)
	}
	room := int64(mail.MaxAttachedBytes)
	for _, path := range l.paths {
		data, err := l.copyOf(path, room)
		if err != nil {
			return frozen, fmt.Errorf("cannot attach %s: %w", visible.Line(path.Name), err)
		}
		room -= int64(len(data))
		file := mail.File{Name: filepath.Base(path.Name), Data: data}
		l.Files = append(l.Files, file)
		details = append(details, api.Detail{Name: "Attachment", Text: fmt.Sprintf("%s, %d bytes, SHA-256 %x", visible.Line(file.Name), len(data), sha256.Sum256(data))})
	}
	if l.digest, err = registry.Hash([]any{l.Outgoing, details, l.draft}); err != nil {
		return frozen, err
	}
	// A card binds the arguments itself. With the text in here, every edit of the owner's would ask again.
	digest, err := registry.Hash(details)
	return tool.Frozen{Details: details, Digest: digest}, err
}

// answer threads the letter under a mail. Its recipients stay the agent's
// choice, which the gate has seen, and are never taken from that mail.
func (l *letter) answer(original mail.Summary) []api.Detail {
	details := []api.Detail{{Name: "In reply to", Text: fmt.Sprintf("%q from %s", original.Subject, mail.Joined(original.From))}}
	if l.Thread = original.Thread(); len(l.Thread) > 0 {
		details = append(details, api.Detail{Name: "References", Text: strings.Join(l.Thread, " ")})
	}
	if l.Subject == "" {
		if l.Subject = original.Subject; !strings.HasPrefix(strings.ToLower(l.Subject), "re:") {
			l.Subject = "Re: " + l.Subject
		}
		details = append(details, api.Detail{Name: "Subject", Text: l.Subject})
	}
	return details
}

func (l *letter) copyOf(path layer.Path, room int64) ([]byte, error) {
	file, err := l.scope.Files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, room+1))
	if int64(len(data)) > room {
		return nil, fmt.Errorf("the attachments come to more than %d MB; send fewer or smaller ones", mail.MaxAttachedBytes>>20)
	}
	return data, err
}

// attempt is one message in one turn.
type attempt struct{ turn, digest string }

func (m *mailboxes) post(ctx context.Context, l *letter) (string, error) {
	if l.draft {
		folder, err := l.client.SaveDraft(ctx, l.Outgoing)
		return fmt.Sprintf("Saved in %s, and not sent. The owner can send or delete it in any mail program.", visible.Line(folder)), err
	}
	// A standing rule would let the agent try again without anyone being asked.
	this := attempt{l.scope.Turn, l.digest}
	if _, tried := m.unconfirmed.Load(this); tried {
		return "", errors.New("this very mail may have gone out already, so it was not sent again; tell the owner")
	}
	if l.covered != nil {
		if err := m.replies.spend(*l.covered); err != nil {
			return "", err
		}
	}
	sent, err := l.client.Send(ctx, l.Outgoing)
	if errors.Is(err, mail.ErrUnconfirmed) {
		m.unconfirmed.Store(this, true)
	}
	text := "Sent to " + strings.Join(l.Recipients(), ", ") + "."
	if err == nil && m.replies.noteSent(l) != nil {
		text += " It could not be noted in the contacts."
	}
	if sent.NotFiled != nil {
		text += " Do not send it again, but tell the owner that no copy was kept: " + sent.NotFiled.Error()
	}
	return text, err
}
