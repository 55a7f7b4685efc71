package api

import "time"

var (
	// ListContacts gives the contacts that match a query, by name.
	ListContacts = Route[ContactQuery, []Contact]{"/v1/contacts/list", Owner}
	// GetContact gives a contact with its exchanges. The id may also be an address or a whole name.
	GetContact = Route[Ref, Contact]{"/v1/contacts/get", Owner}
	// SaveContact adds a contact, or replaces the profile of one. It leaves trust as it is.
	SaveContact = Route[ContactEdit, Contact]{"/v1/contacts/save", Admin}
	// TrustContact sets how far a contact is trusted.
	TrustContact = Route[ContactTrust, None]{"/v1/contacts/trust", Admin}
	// RemoveContact forgets a contact with its exchanges.
	RemoveContact = Route[Ref, None]{"/v1/contacts/remove", Admin}
	// ReadVCards gives the profiles in the text of a vCard file, and stores nothing.
	ReadVCards = Route[VCardText, VCards]{"/v1/contacts/read-vcards", Owner}
	// ImportContacts adds the profiles that are new, and changes no contact that exists.
	ImportContacts = Route[ContactImport, ContactsImported]{"/v1/contacts/import", Admin}

	// ListMailIntakes says, for each mail account, how senders are checked and whose mail is watched for.
	ListMailIntakes = Route[None, []MailIntake]{"/v1/mail/list", Owner}
	// SetMailIntake replaces those settings for one account, reseals and restarts.
	SetMailIntake = Route[MailIntake, None]{"/v1/mail/set", Admin}
	// CheckMail runs the mail watcher once, and waits for the conversations that it starts.
	CheckMail = Route[None, None]{"/v1/mail/check", Owner}
	// ListMailArrivals says what became of mail in the name of an admitted sender, newest first.
	ListMailArrivals = Route[None, []MailArrival]{"/v1/mail/arrivals", Owner}
)

// TrustLevel is how far the owner trusts a contact.
type TrustLevel string

// The levels of trust. Each includes the one before.
const (
	TrustNone    TrustLevel = "none"
	TrustKnown   TrustLevel = "known"   // the constitution's reply policy covers them
	TrustTrusted TrustLevel = "trusted" // the mail watcher can admit them
)

// Profile is what the owner has written of a contact.
type Profile struct {
	Name         string   `json:"name"`
	Addresses    []string `json:"addresses,omitempty"`
	Phones       []string `json:"phones,omitempty"`
	Organization string   `json:"organization,omitempty"`
	Birthday     string   `json:"birthday,omitempty"`
	Notes        string   `json:"notes,omitempty"`
	// Pending are things still to be done for or with the contact.
	Pending []string `json:"pending,omitempty"`
}

// Contact is an entry of the address book.
type Contact struct {
	ID      string     `json:"id"`
	Profile Profile    `json:"profile"`
	Trust   TrustLevel `json:"trust"`
	// Imported means that the profile came from a vCard, which anyone may have written.
	Imported bool `json:"imported,omitempty"`
	// Exchanges are newest first. A listing leaves them out.
	Exchanges []Exchange `json:"exchanges,omitempty"`
}

// Exchange is a model's summary of a mail to or from a contact. It is untrusted.
type Exchange struct {
	Time    time.Time `json:"time"`
	Summary string    `json:"summary"`
}

// ContactQuery finds the contacts that have every word, in any case and with any accents.
type ContactQuery struct {
	Query string `json:"query,omitempty"`
}

// ContactEdit is a profile for the contact with that id, or for a new one.
type ContactEdit struct {
	ID      string  `json:"id,omitempty"`
	Profile Profile `json:"profile"`
}

// ContactTrust is a level of trust for a contact.
type ContactTrust struct {
	ID    string     `json:"id"`
	Trust TrustLevel `json:"trust"`
}

// VCardText is the content of a vCard file.
type VCardText struct {
	Text string `json:"text"`
}

// VCards is what a vCard file holds.
type VCards struct {
	Profiles []Profile `json:"profiles"`
	// Remarks say what was left out.
	Remarks []string `json:"remarks,omitempty"`
}

// ContactImport is profiles to add.
type ContactImport struct {
	Profiles []Profile `json:"profiles"`
	// Trust is given to the contacts that are added. Empty means none.
	Trust TrustLevel `json:"trust,omitempty"`
}

// ContactsImported counts the profiles of an import.
type ContactsImported struct {
	Added int `json:"added"`
	// Present are those that the address book already had.
	Present int      `json:"present"`
	Remarks []string `json:"remarks,omitempty"`
}

// MailIntake is how one account's incoming mail is treated.
type MailIntake struct {
	Account string `json:"account"`
	// Server is the name with which the account's own server opens its
	// Authentication-Results. Without one, no sender counts as authenticated.
	Server string `json:"server,omitempty"`
	// Senders are the owner's own addresses whose mail starts a conversation.
	Senders []string `json:"senders,omitempty"`
	// TrustedContacts admits those too. With neither, the watcher is off.
	TrustedContacts bool `json:"trusted_contacts,omitempty"`
}

// MailArrivalState is how far the watcher has come with a mail.
type MailArrivalState string

// The states of an arrival.
const (
	MailWaiting  MailArrivalState = "waiting"
	MailReported MailArrivalState = "reported"
	MailSkipped  MailArrivalState = "skipped"
	MailFailed   MailArrivalState = "failed"
)

// MailArrival is the watcher's record of one mail.
type MailArrival struct {
	// Turn is the id of the turn that the mail starts, if it is admitted.
	Turn string `json:"turn"`
	Mail string `json:"mail"`
	// Sender and Subject are as the mail gives them.
	Sender   string           `json:"sender"`
	Subject  string           `json:"subject"`
	Received time.Time        `json:"received"`
	State    MailArrivalState `json:"state"`
	Reason   string           `json:"reason,omitempty"`
}
