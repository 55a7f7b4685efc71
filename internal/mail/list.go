package mail

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// MaxListed is the most messages that one call gives.
const MaxListed = 50

// Summary is a message without its body.
type Summary struct {
	ID ID
	Header
	// Received is by the server's clock, which a sender cannot set.
	Received time.Time
	Unread   bool
	Size     int64
}

// Filter chooses messages. Its zero value chooses the whole inbox.
type Filter struct {
	// Folder is a name, or one of archive, sent, drafts, junk and trash.
	Folder string
	// Query holds words and "phrases", each perhaps after from:, to:, subject:, since: or before:.
	Query  string
	Unread bool
	// After goes on from the last message of an earlier listing, in its folder.
	After ID
}

// List gives up to limit messages, last received first, and whether there are more.
func (c *Client) List(ctx context.Context, filter Filter, limit int) (listed []Summary, more bool, err error) {
	limit = min(max(limit, 1), MaxListed)
	criteria, err := parseQuery(filter.Query)
	if err != nil {
		return nil, false, err
	}
	if filter.Unread {
		criteria.NotFlag = []imap.Flag{imap.FlagSeen}
	}
	err = c.withIMAP(ctx, func(s session) error {
		top, err := s.start(filter)
		if err != nil {
			return err
		}
		uids, err := s.newest(criteria, int64(top.UID), limit+1)
		if err != nil {
			return err
		}
		more = len(uids) > limit
		listed, err = s.summaries(ctx, top, uids[:min(limit, len(uids))])
		return err
	})
	return listed, more, err
}

// start opens the folder, and gives the highest ID that the listing can hold.
func (s session) start(filter Filter) (ID, error) {
	if top := filter.After; top.UID != 0 {
		top.UID--
		return top, s.reopen(top, true)
	}
	folder, err := s.folder(filter.Folder)
	if err != nil {
		return ID{}, err
	}
	data, err := s.examine(folder)
	if err != nil {
		return ID{}, err
	}
	// If the server keeps UIDNEXT to itself, this wraps round to the highest UID.
	return ID{s.account, folder, data.UIDValidity, uint32(data.UIDNext) - 1}, nil
}

// newest searches backwards through ever wider windows, so that its cost
// follows how far back the matches lie, not the size of the folder.
func (s session) newest(criteria imap.SearchCriteria, top int64, want int) (uids []imap.UID, err error) {
	for width := int64(2 * want); top > 0 && len(uids) < want; top, width = top-width, width*8 {
		bottom := max(top-width+1, 1)
		criteria.UID = []imap.UIDSet{{{Start: imap.UID(bottom), Stop: imap.UID(top)}}}
		matches, err := s.search(criteria)
		if err != nil {
			return nil, err
		}
		for _, run := range slices.Backward(matches) {
			for uid := min(int64(run.Stop), top); uid >= max(int64(run.Start), bottom) && len(uids) < want; uid-- {
				uids = append(uids, imap.UID(uid))
			}
		}
	}
	return uids, nil
}

// lowest gives the first UIDs of a set that are no lower than from.
func lowest(set imap.UIDSet, from int64, want int) (uids []imap.UID) {
	for _, run := range set {
		for uid := max(int64(run.Start), from); uid <= int64(run.Stop) && len(uids) < want; uid++ {
			uids = append(uids, imap.UID(uid))
		}
	}
	return uids
}

// summaries describes messages of the open folder, in the order given.
func (s session) summaries(ctx context.Context, folder ID, uids []imap.UID) (summaries []Summary, err error) {
	found, err := s.fetch(uids, imap.FetchItemBodySection{Specifier: imap.PartSpecifierHeader, HeaderFields: headerFields}, maxHeaderBytes)
	if err != nil {
		return nil, err
	}
	var raw [][]byte
	for _, uid := range uids {
		if message := found[uid]; message != nil {
			summaries, raw = append(summaries, summaryOf(folder, message)), append(raw, message.BodySection[0].Bytes)
		}
	}
	headers, err := parseHeaders(ctx, raw)
	if err != nil {
		return nil, err
	}
	for i, header := range headers {
		summaries[i].Header = header
	}
	return summaries, nil
}

func summaryOf(id ID, message *imapclient.FetchMessageBuffer) Summary {
	id.UID = uint32(message.UID)
	return Summary{ID: id, Received: message.InternalDate, Size: message.RFC822Size, Unread: !slices.Contains(message.Flags, imap.FlagSeen)}
}

// Cursor marks how far an inbox has been watched.
type Cursor struct{ Validity, UID uint32 }

// Since gives up to MaxListed messages that reached the inbox after the cursor,
// oldest first, and the cursor to go on from. The zero cursor, and one from
// before the inbox was renumbered, start at the present: old mail is never replayed.
func (c *Client) Since(ctx context.Context, cursor Cursor) (arrived []Summary, next Cursor, err error) {
	next = cursor
	err = c.withIMAP(ctx, func(s session) error {
		top, err := s.start(Filter{})
		if err != nil {
			return err
		}
		if top.Validity != cursor.Validity {
			last, err := s.newest(imap.SearchCriteria{}, int64(top.UID), 1)
			if err == nil {
				next = Cursor{top.Validity, uint32(append(last, 0)[0])}
			}
			return err
		}
		if top.UID <= cursor.UID {
			return nil
		}
		matches, err := s.search(imap.SearchCriteria{UID: []imap.UIDSet{{{Start: imap.UID(cursor.UID + 1), Stop: math.MaxUint32}}}})
		if err != nil {
			return err
		}
		uids := lowest(matches, int64(cursor.UID)+1, MaxListed)
		if arrived, err = s.summaries(ctx, top, uids); err == nil && len(uids) > 0 {
			next.UID = uint32(uids[len(uids)-1])
		}
		return err
	})
	return arrived, next, err
}
