package mail

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"

	"albert/internal/visible"
)

const inbox = "INBOX"

// role is a kind of folder: how servers mark it, and what others call it.
type role struct {
	mark  imap.MailboxAttr
	names []string
}

var roles = map[string]role{
	"archive": {imap.MailboxAttrArchive, []string{"Archive", "Archives"}},
	"sent":    {imap.MailboxAttrSent, []string{"Sent", "Sent Items", "Sent Messages"}},
	"drafts":  {imap.MailboxAttrDrafts, []string{"Drafts"}},
	"junk":    {imap.MailboxAttrJunk, []string{"Junk", "Spam"}},
	"trash":   {imap.MailboxAttrTrash, []string{"Trash", "Deleted Items", "Deleted Messages"}},
}

var errNoFolder = errors.New("there is no such folder")

// folder finds a folder by its name in any case, or by its role.
func (s session) folder(wanted string) (string, error) {
	if wanted == "" || strings.EqualFold(wanted, inbox) {
		return inbox, nil
	}
	folders, err := s.List("", "*", nil).Collect()
	if err != nil {
		return "", failed("list the folders", err)
	}
	folders = slices.DeleteFunc(folders, func(f *imap.ListData) bool { return slices.Contains(f.Attrs, imap.MailboxAttrNoSelect) })
	kind := roles[strings.ToLower(wanted)]
	if strings.EqualFold(wanted, "archive") && s.Caps().Has("X-GM-EXT-1") {
		kind.mark = imap.MailboxAttrAll // Gmail archives by leaving a mail in All Mail alone
	}
	for _, fits := range []func(*imap.ListData) bool{
		func(f *imap.ListData) bool { return f.Mailbox == wanted },
		func(f *imap.ListData) bool { return slices.Contains(f.Attrs, kind.mark) },
		func(f *imap.ListData) bool { return strings.EqualFold(f.Mailbox, wanted) },
		func(f *imap.ListData) bool {
			return slices.Contains(kind.names, strings.TrimPrefix(f.Mailbox, inbox+string(f.Delim)))
		},
	} {
		if i := slices.IndexFunc(folders, fits); i >= 0 {
			return folders[i].Mailbox, nil
		}
	}
	var names []string
	for _, f := range folders {
		names = append(names, f.Mailbox)
	}
	return "", fmt.Errorf("%w; the folders are %s", errNoFolder, visible.Clip(visible.Line(strings.Join(names, ", ")), 1500))
}

// provide finds the folder of a role, and makes it if there is none.
func (s session) provide(kind string) (string, error) {
	name, err := s.folder(kind)
	if errors.Is(err, errNoFolder) {
		name = roles[kind].names[0]
		err = failed("make the folder "+name, s.Create(name, nil).Wait())
	}
	return name, err
}

func (s session) put(folder string, raw []byte, flags ...imap.Flag) error {
	command := s.Append(folder, int64(len(raw)), &imap.AppendOptions{Flags: flags})
	_, unwritten := command.Write(raw)
	unclosed := command.Close()
	_, err := command.Wait()
	return errors.Join(err, unwritten, unclosed)
}

// Moved says where messages went.
type Moved struct {
	Folder string
	// IDs are the new ones, if the server told them.
	IDs []ID
}

// Archive moves messages from the inbox to the archive: all of them, or none.
func (c *Client) Archive(ctx context.Context, ids []ID) (Moved, error) {
	return c.move(ctx, ids, inbox, "archive")
}

// Restore undoes Archive.
func (c *Client) Restore(ctx context.Context, ids []ID) (Moved, error) {
	return c.move(ctx, ids, "archive", inbox)
}

func (c *Client) move(ctx context.Context, ids []ID, from, to string) (moved Moved, err error) {
	var unconfirmed bool
	err = c.withIMAP(ctx, func(s session) error {
		// The library's stand-in for MOVE expunges even if its copy failed.
		if !s.Caps().Has(imap.CapMove) {
			return errors.New("this mail server cannot move mail in one safe step, so nothing was moved")
		}
		uids, err := s.locate(ids, from)
		if err != nil {
			return err
		}
		if moved.Folder, err = s.provide(to); err != nil {
			return err
		}
		data, err := s.Move(uids, moved.Folder).Wait()
		if unconfirmed = unanswered(err); err != nil {
			return failed("move the mail", err)
		}
		arrived, _ := data.DestUIDs.(imap.UIDSet)
		for _, uid := range lowest(arrived, 1, len(ids)) {
			moved.IDs = append(moved.IDs, ID{s.account, moved.Folder, data.UIDValidity, uint32(uid)})
		}
		return nil
	})
	return moved, doubt(err, unconfirmed)
}

// locate opens a folder for changes, and checks that it holds every message.
func (s session) locate(ids []ID, folder string) (uids imap.UIDSet, err error) {
	if folder, err = s.folder(folder); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if id.Folder != folder {
			return nil, fmt.Errorf("%s is not in %s, so nothing was moved", id, visible.Line(folder))
		}
		if id.Validity != ids[0].Validity {
			return nil, ErrGone
		}
		uids.AddNum(imap.UID(id.UID))
	}
	if len(ids) == 0 {
		return nil, errors.New("no mail was named")
	}
	if err := s.reopen(ids[0], false); err != nil {
		return nil, err
	}
	present, err := s.search(imap.SearchCriteria{UID: []imap.UIDSet{uids}})
	for _, id := range ids {
		if err == nil && !present.Contains(imap.UID(id.UID)) {
			err = fmt.Errorf("nothing was moved, because of %s: %w", id, ErrGone)
		}
	}
	return uids, err
}

// unanswered reports whether a command failed without the server's refusal.
func unanswered(err error) bool { return err != nil && !errors.As(err, new(*imap.Error)) }
