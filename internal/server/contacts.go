package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"albert/api"
	"albert/internal/contacts"
)

// ServeContacts adds the routes of the address book.
func ServeContacts(mux *http.ServeMux, book *contacts.Book) {
	// change applies to the contact that ref names.
	change := func(ref, what string, apply func(id string) error) error {
		contact, err := book.Get(ref)
		if err != nil {
			return err
		}
		if err := book.Record(what+" "+contact.Profile.Name, contact.Profile.Addresses); err != nil {
			return err
		}
		return apply(contact.ID)
	}
	Handle(mux, api.ListContacts, func(_ context.Context, in api.ContactQuery) ([]api.Contact, error) {
		return book.Find(in.Query, contacts.MaxContacts)
	})
	Handle(mux, api.GetContact, func(_ context.Context, in api.Ref) (api.Contact, error) { return book.Get(in.ID) })
	Handle(mux, api.SaveContact, func(_ context.Context, in api.ContactEdit) (api.Contact, error) { return book.Save(in) })
	Act(mux, api.TrustContact, func(in api.ContactTrust) error {
		if err := contacts.CheckTrust(in.Trust); err != nil {
			return err
		}
		return change(in.ID, fmt.Sprintf("set the trust %q for", in.Trust), func(id string) error { return book.SetTrust(id, in.Trust) })
	})
	Act(mux, api.RemoveContact, func(in api.Ref) error { return change(in.ID, "removed", book.Remove) })
	Handle(mux, api.ReadVCards, func(_ context.Context, in api.VCardText) (api.VCards, error) {
		return contacts.ReadVCards(strings.NewReader(in.Text))
	})
	Handle(mux, api.ImportContacts, func(_ context.Context, in api.ContactImport) (api.ContactsImported, error) {
		return book.Import(in)
	})
}
