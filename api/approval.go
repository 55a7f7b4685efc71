package api

import (
	"encoding/json"
	"fmt"
	"time"
)

// CardKind tells the questions apart that are not plain approvals of a call.
type CardKind string

// The kinds of card.
const (
	OutboxCard CardKind = "outbox" // one item of a turn's review, which the owner may edit
	ShareCard  CardKind = "share"  // whether the agent may hear answers from untrusted sites
)

// Detail is one more fact on a card, such as an attachment. Its text is untrusted.
type Detail struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Approval is a question for the owner, drawn by code from the call itself.
type Approval struct {
	ID           string   `json:"id"`
	Conversation string   `json:"conversation"`
	Turn         string   `json:"turn"`
	Call         string   `json:"call"`
	Tool         string   `json:"tool"`
	Kind         CardKind `json:"kind,omitempty"`
	// Item counts from 1 to Items in a review: a turn's outbox, or the calls of one step that ask.
	Item  int `json:"item,omitempty"`
	Items int `json:"items,omitempty"`
	// Arguments are the exact and whole arguments that would run.
	Arguments json.RawMessage `json:"arguments"`
	Summary   string          `json:"summary"`
	Tier      int             `json:"tier"`
	// Rule is what asks, and Reason why.
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	// Reads, Writes and Deletes are the real paths, with links resolved.
	Reads        []string `json:"reads,omitempty"`
	Writes       []string `json:"writes,omitempty"`
	Deletes      []string `json:"deletes,omitempty"`
	Destinations []string `json:"destinations,omitempty"`
	Credentials  []string `json:"credentials,omitempty"`
	// Diff is the change set that would land, as a unified diff.
	Diff    string   `json:"diff,omitempty"`
	Details []Detail `json:"details,omitempty"`
	// Content is a hash of what lies behind the card: a change set or attachments.
	Content string `json:"content,omitempty"`
	// Flags name injection phrases and hidden characters in the arguments.
	Flags  []string `json:"flags,omitempty"`
	Labels []string `json:"labels"`
	// Folder, when set, is the folder that the answer may also grant for reading.
	Folder string `json:"folder,omitempty"`
	// Grantable says that the answer may also grant Destinations to this tool.
	Grantable bool `json:"grantable,omitempty"`
	// Schedules says that a yes adds a job.
	Schedules bool `json:"schedules,omitempty"`
	// Always is a drafted rule for these Destinations, to append to the constitution.
	Always  string    `json:"always,omitempty"`
	Expires time.Time `json:"expires"`
}

// Place says where the card stands in its review, as in "outbox, 1 of 3". A card that is in none has no place.
func (a Approval) Place() string {
	switch {
	case a.Items == 0:
		return ""
	case a.Kind == OutboxCard:
		return fmt.Sprintf("outbox, %d of %d", a.Item, a.Items)
	}
	return fmt.Sprintf("review, %d of %d", a.Item, a.Items)
}

// Answer is the owner's answer to an approval.
type Answer struct {
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	// Grant also grants the approval's Folder or Destinations to the conversation.
	Grant bool `json:"grant,omitempty"`
	// Arguments, for an outbox card, replace the call's. If they reach anything
	// that the card did not show, a new card asks again.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// FolderGrant asks to open a folder to a conversation.
type FolderGrant struct {
	Conversation string `json:"conversation"`
	// Folder is an absolute path.
	Folder string `json:"folder"`
	Write  bool   `json:"write,omitempty"`
}

// Grant is one more folder, or one tool's destination, that a conversation may
// use for a while.
type Grant struct {
	ID           string `json:"id"`
	Conversation string `json:"conversation"`
	Folder       string `json:"folder,omitempty"`
	Write        bool   `json:"write"`
	Tool         string `json:"tool,omitempty"`
	Destination  string `json:"destination,omitempty"`
	// Labels are those under which a destination was granted. It ends when one more rises.
	Labels  []string  `json:"labels,omitempty"`
	Expires time.Time `json:"expires"`
}
