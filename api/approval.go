package api

import (
	"encoding/json"
	"time"
)

// Approval is a question for the owner, drawn by code from the call itself.
type Approval struct {
	ID           string `json:"id"`
	Conversation string `json:"conversation"`
	Turn         string `json:"turn"`
	Call         string `json:"call"`
	Tool         string `json:"tool"`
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
	Diff string `json:"diff,omitempty"`
	// Flags name injection phrases and hidden characters in the arguments.
	Flags  []string `json:"flags,omitempty"`
	Labels []string `json:"labels"`
	// Folder, when set, is the folder that the answer may also grant for reading.
	Folder  string    `json:"folder,omitempty"`
	Expires time.Time `json:"expires"`
}

// Answer is the owner's answer to an approval.
type Answer struct {
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	// Grant also grants the approval's Folder to the conversation.
	Grant bool `json:"grant,omitempty"`
}

// FolderGrant asks to open a folder to a conversation.
type FolderGrant struct {
	Conversation string `json:"conversation"`
	// Folder is an absolute path.
	Folder string `json:"folder"`
	Write  bool   `json:"write,omitempty"`
}

// Grant is one more folder that a conversation may use for a while.
type Grant struct {
	ID           string    `json:"id"`
	Conversation string    `json:"conversation"`
	Folder       string    `json:"folder"`
	Write        bool      `json:"write"`
	Expires      time.Time `json:"expires"`
}
