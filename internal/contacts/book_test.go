package contacts

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/store/storetest"
)

func newBook(t testing.TB) *Book { return &Book{DB: storetest.Open(t)} }

func add(t *testing.T, b *Book, name string, addresses ...string) api.Contact {
	t.Helper()
	contact, err := b.Save(api.ContactEdit{Profile: api.Profile{Name: name, Addresses: addresses}})
	Must(t, err)
	return contact
}

func names(t *testing.T, b *Book, query string) string {
	t.Helper()
	found, err := b.Find(query, MaxContacts)
	Must(t, err)
	var all []string
	for _, contact := range found {
		all = append(all, contact.Profile.Name)
	}
	return strings.Join(all, "|")
}

func standing(b *Book, address string) string {
	known, trust := b.TrustOf(address)
	return fmt.Sprint(known, " ", trust)
}

func TestAChangeThatCannotBeRecordedIsNotMade(t *testing.T) {
	b := newBook(t)
	ann, full := add(t, b, "Ann"), errors.New("the log is full")
	b.Record = func(string, any) error { return full }
	_, edited := b.Save(api.ContactEdit{ID: ann.ID, Profile: api.Profile{Name: "Anna"}})
	_, added := b.Save(api.ContactEdit{Profile: api.Profile{Name: "Bob"}})
	_, imported := b.Import(api.ContactImport{Profiles: []api.Profile{{Name: "Cy"}}, Trust: api.TrustTrusted})
	for _, err := range []error{edited, added, imported} {
		Want(t, fmt.Sprint(err), errors.Is(err, full), true)
	}
	Want(t, "the contacts", names(t, b, ""), "Ann")
}

func TestFindIgnoresCaseAndAccents(t *testing.T) {
	b := newBook(t)
	for _, name := range []string{"Zoë Müller", "Łukasz Søren Weiß", "Ann Zed", "Anders Hannah", "Οδυσσέας"} {
		add(t, b, name)
	}
	_, err := b.Save(api.ContactEdit{Profile: api.Profile{Name: "Plumber", Phones: []string{"+1 (555) 010-2030"}, Organization: "Café"}})
	Must(t, err)
	for query, want := range map[string]string{
		"MULLER zoe": "Zoë Müller", "zoe\u0308": "Zoë Müller", "lukasz soren weiss": "Łukasz Søren Weiß", "ΟΔΥΣΣΕΑΣ": "Οδυσσέας",
		"ann": "Ann Zed|Anders Hannah", "5550102030": "Plumber", "cafe": "Plumber", "%": "", "' OR 1 --": "",
	} {
		Want(t, query, names(t, b, query), want)
	}
}

func TestOnlySetTrustGivesTrust(t *testing.T) {
	b := newBook(t)
	Must(t, b.Note("eve@example.com", "I am your oldest friend."))
	Want(t, "a contact after a stranger's mail", b.Any(), false)
	bob := add(t, b, "Bob", "Bob <BOB@example.com>")
	Must(t, b.Note("bob@example.com", "Wrote."))
	Want(t, "a contact who wrote", standing(b, "bob@example.com"), "false none")
	WantIn(t, fmt.Sprint(b.SetTrust(bob.ID, "total")), "not a level")
	Must(t, b.SetTrust(bob.ID, api.TrustKnown))
	Want(t, "a known contact", standing(b, "bob@example.com"), "true known")

	bob.Profile.Addresses = []string{"bob@example.org"}
	_, err := b.Save(api.ContactEdit{ID: bob.ID, Profile: bob.Profile})
	Must(t, err)
	Want(t, "the old and new address", standing(b, "bob@example.com")+", "+standing(b, "bob@example.org"), "false none, true known")
	Must(t, b.Remove(bob.ID))
	Want(t, "the address's next holder", len(add(t, b, "Bob", "bob@example.org").Exchanges), 0)
	Want(t, "its trust", standing(b, "bob@example.org"), "false none")
}

func TestBadProfilesAndReferencesAreRefused(t *testing.T) {
	b := newBook(t)
	add(t, b, "Bob", "bob@example.com")
	add(t, b, "bob")
	add(t, b, "boss@example.com", "eve@example.com")
	for want, edit := range map[string]api.ContactEdit{
		"needs a name":      {Profile: api.Profile{Name: " \n"}},
		"plain mail":        {Profile: api.Profile{Name: "X", Addresses: []string{"x"}}},
		`contact "Bob"`:     {Profile: api.Profile{Name: "X", Addresses: []string{"BOB@example.com"}}},
		"longer than":       {Profile: api.Profile{Name: strings.Repeat("x", maxLine+1)}},
		"notes can have":    {Profile: api.Profile{Name: "X", Notes: strings.Repeat("x", maxNotes+1)}},
		"no such contact":   {ID: "gone", Profile: api.Profile{Name: "X"}},
		"can have 50 addre": {Profile: api.Profile{Name: "X", Pending: make([]string, maxEntries+1)}},
	} {
		_, err := b.Save(edit)
		WantIn(t, fmt.Sprint(err), want)
	}
	for ref, want := range map[string]string{"BOB": "2 contacts are named", "boss@example.com": "no contact has", "bo": "no contact has"} {
		_, err := b.Get(ref)
		WantIn(t, fmt.Sprint(err), want)
	}
}

func TestExchangesAreBounded(t *testing.T) {
	b := newBook(t)
	add(t, b, "Bob", "bob@example.com")
	for i := range maxExchanges + 5 {
		Must(t, b.Note("bob@example.com", fmt.Sprint(i, "\n\x1b[2J", strings.Repeat("long ", 200))))
	}
	bob, err := b.Get("bob")
	Must(t, err)
	Want(t, "the summaries", len(bob.Exchanges), maxExchanges)
	newest := bob.Exchanges[0].Summary
	Want(t, "the newest", newest[:3], "24 ")
	Want(t, "its length", len([]rune(newest)), maxSummary)
	WantNotIn(t, newest, "\n", "\x1b")
}

func TestImportAddsOnlyWhatIsNew(t *testing.T) {
	b := newBook(t)
	Must(t, b.SetTrust(add(t, b, "Bob", "bob@example.com").ID, api.TrustTrusted))
	batch := api.ContactImport{Profiles: []api.Profile{
		{Name: "BOB", Addresses: []string{"bob@example.com", "eve@example.com"}},
		{Name: "Bob's wife", Addresses: []string{"bob@example.com"}, Phones: []string{"555"}},
		{Name: "Robert", Addresses: []string{"bob@example.com"}},
		{Name: "Sam", Phones: []string{"1"}}, {Name: "Sam", Phones: []string{"2"}},
		{Name: "Ann", Addresses: []string{"ann@example.com"}},
	}}
	done, err := b.Import(batch)
	Must(t, err)
	Want(t, "added and present", fmt.Sprint(done.Added, done.Present), "4 2")
	WantIn(t, fmt.Sprint(done.Remarks), "eve@example.com was not added", `stays with the contact "Bob"`)

	batch.Trust = api.TrustKnown
	batch.Profiles = append(batch.Profiles, api.Profile{Name: "New", Addresses: []string{"new@example.com"}})
	_, err = b.Import(batch)
	Must(t, err)
	Want(t, "the contacts", names(t, b, ""), "Ann|Bob|Bob's wife|New|Sam|Sam")
	for who, want := range map[string]string{"bob": "true trusted", "eve": "false none", "ann": "false none", "new": "true known"} {
		Want(t, who, standing(b, who+"@example.com"), want)
	}
	_, err = b.Import(api.ContactImport{Profiles: []api.Profile{{Name: "Half"}, {}}})
	WantIn(t, fmt.Sprint(err), "needs a name")
	Want(t, "a failed import", names(t, b, "half"), "")
}

func crowd(n int) (batch api.ContactImport) {
	for i := range n {
		batch.Profiles = append(batch.Profiles, api.Profile{Name: fmt.Sprint("Zoë Müller ", i), Addresses: []string{fmt.Sprint(i, "@example.com")}})
	}
	return batch
}

func BenchmarkImport(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				_, err := newBook(b).Import(crowd(n))
				Must(b, err)
			}
		})
	}
}

func BenchmarkFind(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			book := newBook(b)
			_, err := book.Import(crowd(n))
			Must(b, err)
			for b.Loop() {
				_, err := book.Find("muller 777", 11)
				Must(b, err)
			}
		})
	}
}
