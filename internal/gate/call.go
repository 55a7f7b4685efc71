package gate

import (
	"slices"

	"albert/internal/layer"
)

// Tier ranks a call by what it can do, from 0 (pure computation) to 3.
type Tier uint8

// Labels say what a conversation has read. They only ever rise.
type Labels uint8

const (
	// Private marks the owner's data.
	Private Labels = 1 << iota
	// Untrusted marks text that someone other than the owner could have written.
	Untrusted
)

// Raise adds labels. Nothing takes one away.
func (l Labels) Raise(more Labels) Labels { return l | more }

// Has reports whether every given label is set.
func (l Labels) Has(want Labels) bool { return l&want == want }

// Names lists the labels as the owner and the judge read them.
func (l Labels) Names() []string {
	names := []string{}
	if l.Has(Private) {
		names = append(names, "private")
	}
	if l.Has(Untrusted) {
		names = append(names, "untrusted")
	}
	return names
}

// Channel is the way by which a conversation came in.
type Channel string

// The channels.
const (
	Terminal Channel = "terminal"
	Web      Channel = "web"
	SDK      Channel = "sdk"
	Telegram Channel = "telegram"
	WhatsApp Channel = "whatsapp"
	Mail     Channel = "mail"
	Job      Channel = "job"
)

// IsMessenger reports whether the channel leads to the owner's phone.
func (c Channel) IsMessenger() bool { return c == Telegram || c == WhatsApp }

// IsTyped reports whether the channel's messages are the owner's own words.
func (c Channel) IsTyped() bool { return c == Terminal || c == Web || c.IsMessenger() }

// DestinationKind tells the kinds of destination apart.
type DestinationKind string

// The kinds of destination.
const (
	Site      DestinationKind = "site"      // host or host:port
	Recipient DestinationKind = "recipient" // a mail address or other person
)

// Destination is somewhere outside the machine that a call sends bytes to.
type Destination struct {
	Kind DestinationKind `json:"kind"`
	Name string          `json:"name"`
}

// Effects is a tool's account of what one call does. The zero value declares
// nothing, which makes the call Tier 3.
type Effects struct {
	Declared bool         `json:"declared"`
	Reads    []layer.Path `json:"reads,omitempty"`
	// Writes outside the workspace layer never land; they become proposals.
	Writes []layer.Path `json:"writes,omitempty"`
	// Deletes lists the owner's files that a change set would remove.
	Deletes []layer.Path `json:"deletes,omitempty"`
	// ReadsOwnerData covers what has no path: memory, contacts, accounts.
	ReadsOwnerData bool `json:"reads_owner_data,omitempty"`
	// Undoable covers changes with no path known in advance, such as a command's.
	Undoable     bool          `json:"undoable,omitempty"`
	Irreversible bool          `json:"irreversible,omitempty"`
	Destinations []Destination `json:"destinations,omitempty"`
	Credentials  []string      `json:"credentials,omitempty"`
	// Unresolved marks a call that may reach people beyond its Destinations.
	Unresolved bool `json:"unresolved,omitempty"`
	// Accounts names the mail and calendar accounts that the call opens.
	Accounts []string `json:"accounts,omitempty"`
	// Schedules marks a call that sets up a job.
	Schedules bool `json:"schedules,omitempty"`
	// Command marks a call that runs a program over the folders in Reads.
	Command bool `json:"command,omitempty"`
	// Fetch marks a call that only asks its sites for something to read.
	Fetch bool `json:"fetch,omitempty"`
	// Memo marks a change that only stores a memory or a reminder for the owner.
	Memo bool `json:"memo,omitempty"`
	// Labels are those that the result carries.
	Labels Labels `json:"labels,omitempty"`
}

// Tier ranks the effects on their own. A Policy also knows the trusted sites,
// so the tier of its Decision can be lower.
func (e Effects) Tier() Tier {
	_, hidden := e.hiddenPath()
	switch {
	case !e.Declared, hidden, e.Irreversible, e.Unresolved, e.Schedules, len(e.Credentials) > 0, len(e.Destinations) > 0,
		slices.ContainsFunc(e.Reads, undeclared):
		return 3
	case e.Undoable, e.Memo, len(e.Writes) > 0, len(e.Deletes) > 0:
		return 2
	case e.ReadsOwnerData, len(e.Reads) > 0:
		return 1
	default:
		return 0
	}
}

func (e Effects) hiddenPath() (name string, found bool) {
	for _, paths := range [...][]layer.Path{e.Reads, e.Writes, e.Deletes} {
		for _, path := range paths {
			if path.Layer == layer.Hidden || path.Layer > layer.Workspace {
				return path.Name, true
			}
		}
	}
	return "", false
}

func undeclared(path layer.Path) bool { return path.Layer == layer.Undeclared }

// Call is everything that the gate looks at.
type Call struct {
	Tool    string
	Effects Effects
	Channel Channel
	// Labels are the conversation's, before this call.
	Labels Labels
	// Granted are the destinations that the owner granted to this tool here.
	Granted []Destination
	// Answered are the known contacts to whose mail this call is a reply.
	Answered []Destination
	// Permit counts only on the job channel.
	Permit Permit `json:",omitzero"`
}

// holdsPrivateData reports whether the call could send the owner's data: what
// the conversation has read, or what the call itself can reach as it runs.
func (c Call) holdsPrivateData() bool {
	e := c.Effects
	return c.Labels.Raise(e.Labels).Has(Private) || len(e.Reads) > 0 || e.ReadsOwnerData || e.Undoable
}
