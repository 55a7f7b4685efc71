package mail

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	. "albert/internal/alberttest"
	"albert/internal/mail/mailtest"
)

func TestListFilters(t *testing.T) {
	box, c := open(t)
	Want(t, "an empty inbox", len(list(t, c, Filter{})), 0)
	box.Deliver("Bob <bob@team.test>", "Lunch", "Grüße from the canteen")
	box.Put(mailtest.Inbox, "From: cy@team.test\nSubject: Old news\n\nthe canteen is shut\n", imap.FlagSeen)
	box.Deliver("bob@team.test", "Budget", "figures")
	box.Put(mailtest.Sent, "Subject: Mine\n\nhello\n")
	for filter, want := range map[Filter]string{
		{}:                                       "Budget,Old news,Lunch",
		{Unread: true}:                           "Budget,Lunch",
		{Query: "is:unread canteen"}:             "Lunch",
		{Query: "canteen"}:                       "Old news,Lunch",
		{Query: "Grüße"}:                         "Lunch",
		{Query: "FROM:bob canteen"}:              "Lunch",
		{Query: `subject:"old news"`}:            "Old news",
		{Query: "since:2001-01-01 figures"}:      "Budget",
		{Query: "before:2001-01-01"}:             "",
		{Query: "x\r\nT9 DELETE Drafts\r\n)"}:    "",
		{Folder: "sent"}:                         "Mine",
		{Folder: strings.ToLower(mailtest.Sent)}: "Mine",
		{Folder: "drafts"}:                       "",
	} {
		Want(t, fmt.Sprint(filter), subjects(list(t, c, filter)), want)
	}
	_, _, err := c.List(t.Context(), Filter{Folder: "Taxes"}, 1)
	wantError(t, err, "no such folder", mailtest.Sent)
	_, _, err = c.List(t.Context(), Filter{Query: "since:May"}, 1)
	wantError(t, err, "since:2027-01-31")
	_, _, err = c.List(t.Context(), Filter{Query: "has:attachment"}, 1)
	wantError(t, err, "a query has no has:")
}

// fill doubles the inbox, on the server, until it holds n messages.
func fill(t testing.TB, box *mailtest.Mailbox, n uint32) {
	for {
		folder, err := box.Client.Select(mailtest.Inbox, nil).Wait()
		Must(t, err)
		if folder.NumMessages >= n {
			return
		}
		_, err = box.Client.Copy(imap.SeqSet{{Start: 1, Stop: min(folder.NumMessages, n-folder.NumMessages)}}, mailtest.Inbox).Wait()
		Must(t, err)
	}
}

func TestPagesCoverEachMailOnceAndASearchReachesTheOldest(t *testing.T) {
	box, c := open(t)
	box.Deliver("bob@team.test", "Filler", "hay")
	fill(t, box, 45)
	var filter Filter
	next := uint32(45)
	for more := true; more; {
		var listed []Summary
		var err error
		listed, more, err = c.List(t.Context(), filter, 15)
		Must(t, err)
		for _, one := range listed {
			Want(t, "the next UID", one.ID.UID, next)
			filter.After, next = one.ID, next-1
		}
	}
	Want(t, "what was left out", next, 0)

	fill(t, box, 1000)
	Must(t, box.Client.Store(imap.SeqSet{{Start: 2, Stop: 1000}}, &imap.StoreFlags{Silent: true, Flags: []imap.Flag{imap.FlagSeen}}, nil).Close())
	unread := list(t, c, Filter{Unread: true})
	if len(unread) != 1 || unread[0].ID.UID != 1 {
		t.Errorf("the unread mail is %v, want the oldest alone", unread)
	}
}

func TestOldIDsNameNothingOnceAFolderIsRenumbered(t *testing.T) {
	box, c := open(t)
	Must(t, box.Client.Create("Archive", nil).Wait())
	box.Put("Archive", "Subject: First\n\nfirst\n")
	old := list(t, c, Filter{Folder: "archive"})[0].ID
	Must(t, box.Client.Delete("Archive").Wait())
	Must(t, box.Client.Create("Archive", nil).Wait())
	box.Put("Archive", "Subject: Second\n\nsecond\n")
	Want(t, "the reused UID", list(t, c, Filter{Folder: "archive"})[0].ID.UID, old.UID)

	_, unread := c.Read(t.Context(), old)
	_, undescribed := c.Describe(t.Context(), old)
	_, unmoved := c.Restore(t.Context(), []ID{old})
	_, _, unlisted := c.List(t.Context(), Filter{After: old}, 1)
	for i, err := range []error{unread, undescribed, unmoved, unlisted} {
		if !errors.Is(err, ErrGone) {
			t.Errorf("use %d of the old ID gave %v", i, err)
		}
	}
}

func TestIDsHaveOneSpelling(t *testing.T) {
	for _, id := range []ID{{"home", inbox, 1, 1}, {"a-b", "Tax 2026/Q1.é\n", 1<<32 - 1, 1<<32 - 1}} {
		parsed, err := ParseID(id.String())
		Must(t, err)
		Want(t, "the ID", parsed, id)
		Want(t, "its words", len(strings.Fields(id.String())), 1)
	}
	for _, text := range []string{"", "7", "home.1.0", "home.1.*", "home.1.1:9", "home.1.01", "home.1.4294967296", "home.1.1.", "home.1.1.INBOX", ".1.1"} {
		_, err := ParseID(text)
		wantError(t, err, "list_mail")
	}
}

func TestArchiveMovesAllOrNothingAndIsUndone(t *testing.T) {
	box, c := open(t)
	box.Put(mailtest.Inbox, "Subject: Doomed\n\nmarked by another program\n", imap.FlagDeleted)
	box.Deliver("bob@team.test", "One", "1")
	box.Deliver("bob@team.test", "Two", "2")
	box.Put(mailtest.Sent, "Subject: Mine\n\nhello\n")
	listed := list(t, c, Filter{})
	missing := listed[0].ID
	missing.UID = 99
	_, err := c.Archive(t.Context(), []ID{listed[0].ID, missing})
	wantError(t, err, "nothing was moved")
	_, err = c.Archive(t.Context(), []ID{list(t, c, Filter{Folder: "sent"})[0].ID})
	wantError(t, err, "is not in INBOX")

	moved, err := c.Archive(t.Context(), []ID{listed[0].ID, listed[1].ID})
	Must(t, err)
	Want(t, "the inbox", subjects(list(t, c, Filter{})), "Doomed")
	Want(t, "the archive", subjects(list(t, c, Filter{Folder: "archive", Unread: true})), "Two,One")
	_, err = c.Restore(t.Context(), moved.IDs)
	Must(t, err)
	Want(t, "the inbox afterwards", subjects(list(t, c, Filter{})), "Two,One,Doomed")
}

func TestSinceGivesEachNewMailOnceAndReplaysNothing(t *testing.T) {
	box, c := open(t)
	box.Deliver("bob@team.test", "Before", "old")
	var cursor Cursor
	since := func() (arrived []Summary) {
		var err error
		arrived, cursor, err = c.Since(t.Context(), cursor)
		Must(t, err)
		return arrived
	}
	Want(t, "the first look", subjects(since()), "")
	Want(t, "a look with nothing new", subjects(since()), "")
	box.Put(mailtest.Inbox, "Authentication-Results: mx.test;\n dmarc=fail\nAuthentication-Results: mx.test; dmarc=pass\nAuto-Submitted: auto-replied\nSubject: One\n\n1\n")
	box.Deliver("bob@team.test", "Two", "2")
	arrived := since()
	Want(t, "the new mail", subjects(arrived), "One,Two")
	Want(t, "the results", strings.Join(arrived[0].AuthenticationResults, "|"), "mx.test; dmarc=fail|mx.test; dmarc=pass")
	Want(t, "automatic", [2]bool{arrived[0].Automatic, arrived[1].Automatic}, [2]bool{true, false})
	Want(t, "another look", subjects(since()), "")

	cursor = Cursor{cursor.Validity + 1, 1}
	Want(t, "a look after a renumbering", subjects(since()), "")
	box.Deliver("bob@team.test", "Three", "3")
	Want(t, "the mail after that", subjects(since()), "Three")
}

// BenchmarkListNewest includes the connection, the login and the confined child.
func BenchmarkListNewest(b *testing.B) {
	for _, size := range []uint32{500, 50_000} {
		box, c := open(b)
		for range 10 { // Dovecot limits the copies of one message
			box.Deliver("Bob <bob@team.test>", "An ordinary subject", strings.Repeat("Some text. ", 200))
		}
		fill(b, box, size)
		for name, filter := range map[string]Filter{"all": {}, "unread": {Unread: true}} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					listed, _, err := c.List(b.Context(), filter, 20)
					Must(b, err)
					Want(b, "the newest", listed[0].ID.UID, size)
				}
			})
		}
	}
}
