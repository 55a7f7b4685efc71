package mail

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"albert/internal/account"
)

// session is an IMAP connection that has logged in.
type session struct {
	*imapclient.Client
	account string
}

func (c *Client) withIMAP(ctx context.Context, work func(session) error) error {
	login, err := c.Login(ctx)
	if err != nil {
		return err
	}
	return c.connect(ctx, c.IMAP, func(conn net.Conn, upgrade *tls.Config) (err error) {
		s := session{account: c.Name}
		if upgrade == nil {
			s.Client = imapclient.New(conn, nil)
		} else if s.Client, err = imapclient.NewStartTLS(conn, &imapclient.Options{TLSConfig: upgrade}); err != nil {
			return noTLS(c.IMAP, err)
		}
		defer s.Close()
		if err := s.WaitGreeting(); err != nil {
			return fmt.Errorf("%s does not answer as an IMAP server (%s); check its name and port", c.IMAP, quoted(err))
		}
		if err := c.logIn(s, login); err != nil {
			return err
		}
		return work(s)
	})
}

func (c *Client) logIn(s session, login account.Login) (err error) {
	how := plainAuth(login)
	if login.Bearer {
		how = xoauth2(login)
	}
	if login.Bearer || s.Caps().Has(imap.AuthCap(how.name)) {
		err = s.Authenticate(how)
	} else {
		err = s.Login(login.Username, login.Secret.Reveal()).Wait()
	}
	if refusal, refused := errors.AsType[*imap.Error](err); refused {
		return c.Refused(c.IMAP, login, refusal.Text, how.secrets()...)
	}
	return failed("log in", err)
}

// failed words the failure of a command. It passes nil through. Only a refusal
// is quoted: an error of the decoder's could hold a piece of a message.
func failed(step string, err error) error {
	if refusal, refused := errors.AsType[*imap.Error](err); refused {
		return fmt.Errorf("the mail server would not %s (%s)", step, quoted(refusal))
	}
	if err != nil {
		return fmt.Errorf("the mail server broke off or made no sense when asked to %s; try again later", step)
	}
	return nil
}

// examine opens a folder so that nothing can change it, not even a flag.
func (s session) examine(folder string) (*imap.SelectData, error) {
	data, err := s.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	return data, failed("open the folder", err)
}

// reopen opens the folder of an ID, unless it has been renumbered since.
func (s session) reopen(id ID, readOnly bool) error {
	data, err := s.Select(id.Folder, &imap.SelectOptions{ReadOnly: readOnly}).Wait()
	if err == nil && data.UIDValidity != id.Validity {
		return ErrGone
	}
	return failed("open the folder", err)
}

// fetch gives a section of each of the messages that still exist, in any order.
func (s session) fetch(uids []imap.UID, section imap.FetchItemBodySection, most int64) (map[imap.UID]*imapclient.FetchMessageBuffer, error) {
	found := map[imap.UID]*imapclient.FetchMessageBuffer{}
	if len(uids) == 0 {
		return found, nil
	}
	section.Peek, section.Partial = true, &imap.SectionPartial{Size: most}
	command := s.Fetch(imap.UIDSetNum(uids...), &imap.FetchOptions{
		UID: true, Flags: true, InternalDate: true, RFC822Size: true, BodySection: []*imap.FetchItemBodySection{&section},
	})
	for data := command.Next(); data != nil; data = command.Next() {
		message, err := collect(data)
		if err != nil {
			_ = s.Close() // the connection is broken already
			return nil, failed("fetch mail", err)
		}
		if len(message.BodySection) > 0 {
			found[message.UID] = message
		}
	}
	return found, failed("fetch mail", command.Close())
}

// collect stops at a section that was cut short. The library's own Collect
// would read that again, racing with the goroutine that reads the connection.
func collect(data *imapclient.FetchMessageData) (*imapclient.FetchMessageBuffer, error) {
	message := &imapclient.FetchMessageBuffer{}
	for item := data.Next(); item != nil; item = data.Next() {
		switch item := item.(type) {
		case imapclient.FetchItemDataUID:
			message.UID = item.UID
		case imapclient.FetchItemDataFlags:
			message.Flags = item.Flags
		case imapclient.FetchItemDataInternalDate:
			message.InternalDate = item.Time
		case imapclient.FetchItemDataRFC822Size:
			message.RFC822Size = item.Size
		case imapclient.FetchItemDataBodySection:
			content, err := readWhole(item.Literal)
			if err != nil {
				return nil, err
			}
			message.BodySection = append(message.BodySection, imapclient.FetchBodySectionBuffer{Section: item.Section, Bytes: content})
		}
	}
	return message, nil
}

// readWhole gives nothing for a section that the server sent as NIL.
func readWhole(literal imap.LiteralReader) ([]byte, error) {
	if literal == nil {
		return nil, nil
	}
	content, err := io.ReadAll(literal)
	if err == nil && int64(len(content)) < literal.Size() {
		err = io.ErrUnexpectedEOF
	}
	return content, err
}

// search gives the ranges of the UIDs that match, in rising order. They are
// not expanded, since one short answer can name billions.
func (s session) search(criteria imap.SearchCriteria) (imap.UIDSet, error) {
	data, err := s.UIDSearch(&criteria, nil).Wait()
	if err != nil {
		return nil, failed("search", err)
	}
	set, _ := data.All.(imap.UIDSet)
	return set, nil
}
