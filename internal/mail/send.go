package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/smtp"
	"net/textproto"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"

	"albert/internal/account"
)

// ErrUnconfirmed means that the server had the whole request and gave no
// answer. It may have acted, so the request must not be repeated.
var ErrUnconfirmed = errors.New("the server never confirmed it")

func doubt(err error, unconfirmed bool) error {
	if unconfirmed {
		return fmt.Errorf("%w: %w", ErrUnconfirmed, err)
	}
	return err
}

// Sent is the outcome of a message that the server took.
type Sent struct {
	// NotFiled says why there is no copy among the sent mail, if there is none.
	NotFiled error
}

// Send makes one attempt, for all of the recipients or none. After any error
// but ErrUnconfirmed, nothing was sent.
func (c *Client) Send(ctx context.Context, mail Outgoing) (Sent, error) {
	message, err := mail.compose(c.Address)
	if err != nil {
		return Sent{}, err
	}
	var unconfirmed bool
	err = c.withSMTP(ctx, func(server *smtp.Client) error {
		body, err := c.address(server, mail.Recipients())
		if err == nil {
			_, err = body.Write(message.raw)
		}
		if err != nil {
			return fmt.Errorf("nothing was sent: %s", quoted(err))
		}
		err = body.Close() // the final dot
		refusal, answered := errors.AsType[*textproto.Error](err)
		switch {
		case err == nil, answered && refusal.Code/100 == 2:
			return nil
		case answered && refusal.Code >= 400:
			return fmt.Errorf("nothing was sent: the server refused the mail: %s", quoted(err))
		}
		unconfirmed = true
		return errors.New(quoted(err))
	})
	if err != nil || c.KeepsSentMail() {
		return Sent{}, doubt(err, unconfirmed)
	}
	return Sent{NotFiled: c.withIMAP(ctx, message.file)}, nil
}

// address gives the envelope, and begins the message only if all of it was taken.
func (c *Client) address(server *smtp.Client, recipients []string) (io.WriteCloser, error) {
	if err := server.Mail(c.Address); err != nil {
		return nil, fmt.Errorf("the server did not take the sender: %w", err)
	}
	for _, recipient := range recipients {
		if err := server.Rcpt(recipient); err != nil {
			return nil, fmt.Errorf("the server did not take %s: %w", recipient, err)
		}
	}
	return server.Data()
}

// file keeps a copy among the sent mail, unless the server has just done so.
func (m composed) file(s session) error {
	folder, err := s.provide("sent")
	if err != nil {
		return err
	}
	data, err := s.examine(folder)
	if err != nil {
		return err
	}
	const latest = 10
	if n := data.NumMessages; n > 0 {
		filed, err := s.search(imap.SearchCriteria{
			SeqNum: []imap.SeqSet{{{Start: max(n, latest) - latest + 1, Stop: n}}},
			Header: []imap.SearchCriteriaHeaderField{{Key: "Message-ID", Value: m.id}},
		})
		if err == nil && len(filed) > 0 {
			return nil
		}
	}
	return failed("keep a copy", s.put(folder, m.ownCopy(), imap.FlagSeen))
}

// SaveDraft puts a message among the drafts, and gives that folder's name.
func (c *Client) SaveDraft(ctx context.Context, mail Outgoing) (folder string, err error) {
	message, err := mail.compose(c.Address)
	if err != nil {
		return "", err
	}
	var unconfirmed bool
	err = c.withIMAP(ctx, func(s session) (err error) {
		if folder, err = s.provide("drafts"); err != nil {
			return err
		}
		err = s.put(folder, message.ownCopy(), imap.FlagDraft, imap.FlagSeen)
		unconfirmed = unanswered(err)
		return failed("keep the draft", err)
	})
	return folder, doubt(err, unconfirmed)
}

// withSMTP logs in, and then does the work, if there is any.
func (c *Client) withSMTP(ctx context.Context, work func(*smtp.Client) error) error {
	login, err := c.Login(ctx)
	if err != nil {
		return err
	}
	return c.connect(ctx, c.SMTP, func(conn net.Conn, upgrade *tls.Config) error {
		server, err := smtp.NewClient(conn, "")
		if err == nil {
			err = server.Hello("[127.0.0.1]") // goes into a header, so it says nothing of this machine
		}
		if err != nil {
			return fmt.Errorf("%s does not answer as an SMTP server (%s); check its name and port", c.SMTP, quoted(err))
		}
		if upgrade != nil {
			if err := server.StartTLS(upgrade); err != nil {
				return noTLS(c.SMTP, err)
			}
		}
		if err := c.authenticate(server, login); err != nil {
			return err
		}
		if work != nil {
			if err := work(server); err != nil {
				return err
			}
		}
		_ = server.Text.PrintfLine("QUIT") // the work is done, whatever the answer
		return nil
	})
}

func (c *Client) authenticate(server *smtp.Client, login account.Login) error {
	how := plainAuth(login)
	switch wanted, offered := server.Extension("AUTH"); {
	case !wanted:
		return nil // a relay that knows its users by their address
	case login.Bearer:
		how = xoauth2(login)
	case !slices.Contains(strings.Fields(strings.ToUpper(offered)), how.name):
		how = loginAuth(login)
	}
	err := server.Auth(smtpAuth{how})
	if refusal, refused := errors.AsType[*textproto.Error](err); refused {
		return c.Refused(c.SMTP, login, fmt.Sprint(refusal.Code, " ", refusal.Msg), how.secrets()...)
	}
	return failed("log in", err)
}
