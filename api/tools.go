package api

import "encoding/json"

// ProgramHeader carries a program's own secret key on the agent socket. Programs
// with different keys share no conversation and no tool.
const ProgramHeader = "Albert-Program-Key"

var (
	// ServeTools streams the calls to a program's tools, for as long as it stays
	// connected. A tool that the owner has not confirmed waits for that.
	ServeTools = Route[ToolOffer, ToolEvent]{"/v1/tools/serve", Agent}
	// AnswerTool gives the result of a call that ServeTools delivered.
	AnswerTool = Route[ToolResult, None]{"/v1/tools/answer", Agent}

	// ListTools lists the tools of programs by name, confirmed or waiting.
	ListTools = Route[None, []ProgramTool]{"/v1/tools/list", Owner}
	// ConfirmTools confirms waiting tools by their hashes, reseals and restarts.
	ConfirmTools = Route[ToolHashes, None]{"/v1/tools/confirm", Admin}
	// RemoveTool drops the tool of that name or hash. If it was confirmed, that
	// reseals and restarts.
	RemoveTool = Route[Ref, None]{"/v1/tools/remove", Admin}
	// UndoTools has programs take back their calls of the named turn, or with an
	// empty id of the last turn that has any. It gives the calls, latest first.
	UndoTools = Route[Ref, []UndoneCall]{"/v1/tools/undo", Owner}
)

// Changes says what a tool's call leaves behind.
type Changes string

// The kinds of change.
const (
	ChangesNothing      Changes = "nothing"
	ChangesUndoable     Changes = "undoable"
	ChangesIrreversible Changes = "irreversible"
)

// DeclaredEffects is the most that any call of a tool does.
type DeclaredEffects struct {
	// Changes is required. Without it nothing is declared.
	Changes Changes `json:"changes,omitempty"`
	// Reads and Writes are folders: absolute, under ~, or relative to the first workspace.
	Reads  []string `json:"reads,omitempty"`
	Writes []string `json:"writes,omitempty"`
	// Destinations are the hosts and mail addresses that it sends to.
	Destinations []string `json:"destinations,omitempty"`
	// RecipientArguments name the arguments that hold people to whom a call sends.
	RecipientArguments []string `json:"recipient_arguments,omitempty"`
	// LinkArguments name the arguments that hold URLs that a call opens.
	LinkArguments []string `json:"link_arguments,omitempty"`
	// StoredArguments name the arguments that point to stored things, such as an
	// event or an attachment. The program is asked whom they reach and what they hold.
	StoredArguments []string `json:"stored_arguments,omitempty"`
	// Outbox says that the agent does not need the result, so a call that asks
	// waits for the review at the end of the turn.
	Outbox bool `json:"outbox,omitempty"`
	// PublicResult says that a result holds none of the owner's data.
	PublicResult bool `json:"public_result,omitempty"`
	// TrustedResult says that a result holds no text that a stranger could have written.
	TrustedResult bool `json:"trusted_result,omitempty"`
}

// ToolDefinition is one tool as its program defines it.
type ToolDefinition struct {
	// Name leaves out the app's. The agent calls it APP__name.
	Name        string `json:"name"`
	Description string `json:"description"`
	// Schema is the JSON Schema of the arguments.
	Schema  json.RawMessage  `json:"schema"`
	Effects *DeclaredEffects `json:"effects,omitempty"`
	// TimeoutSeconds is how long a call may take. Zero takes 60.
	TimeoutSeconds int `json:"timeout_seconds,omitempty"`
}

// ToolOffer is all the tools of one program.
type ToolOffer struct {
	App   string           `json:"app"`
	Tools []ToolDefinition `json:"tools"`
}

// ToolEventType says which fields of a ToolEvent are set.
type ToolEventType string

// The types of tool event.
const (
	ToolsOffered  ToolEventType = "offered" // Waiting: the first event of each stream
	ToolCalled    ToolEventType = "call"    // ID, Tool and Arguments
	ToolCancelled ToolEventType = "cancel"  // ID: no one waits for its result any more
	ToolLookUp    ToolEventType = "lookup"  // ID, Tool, and as Arguments only the stored ones
	ToolUndo      ToolEventType = "undo"    // ID, Tool and Undo
)

// ToolEvent is one message to a program. None is ever sent twice.
type ToolEvent struct {
	Type ToolEventType `json:"type"`
	// Waiting names the tools that the owner has yet to confirm.
	Waiting   []string        `json:"waiting,omitempty"`
	ID        string          `json:"id,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Undo      string          `json:"undo,omitempty"`
}

// ToolResult is what a call produced, or why it failed.
type ToolResult struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
	// Undo is what the program needs to take an undoable call back. No model sees it.
	Undo string `json:"undo,omitempty"`
	// Found answers a lookup.
	Found *Found `json:"found,omitempty"`
}

// Found is what lies behind a call's stored arguments.
type Found struct {
	// Recipients are all, other than the owner, whom the call would reach through them.
	Recipients []string `json:"recipients"`
	// Details are what it would send or destroy. The card shows them.
	Details []Detail `json:"details,omitempty"`
}

// UndoneCall is a call that its program was asked to take back.
type UndoneCall struct {
	Turn         string `json:"turn"`
	Conversation string `json:"conversation"`
	Tool         string `json:"tool"`
	Summary      string `json:"summary"`
	// Problem says why it was not undone. It is untrusted.
	Problem string `json:"problem,omitempty"`
}

// ToolState is where a program's tool stands with the owner.
type ToolState string

// The states of a tool. The agent can call only a confirmed one.
const (
	ToolNew       ToolState = "new"
	ToolChanged   ToolState = "changed" // it would replace the confirmed tool of its name
	ToolConfirmed ToolState = "confirmed"
)

// ProgramTool is a program's tool as the owner sees it. Its text is untrusted.
type ProgramTool struct {
	// ID is the hash of all that is confirmed: the definition and the program.
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	State ToolState `json:"state"`
	// Program is the fingerprint of the program's key.
	Program        string          `json:"program"`
	Connected      bool            `json:"connected"`
	Description    string          `json:"description"`
	Schema         json.RawMessage `json:"schema"`
	Effects        DeclaredEffects `json:"effects"`
	TimeoutSeconds int             `json:"timeout_seconds"`
	// Tier follows from Effects, and Facts say them in words, with links resolved.
	Tier  int      `json:"tier"`
	Facts []Detail `json:"facts"`
	// Warnings are what the owner must be told before confirming.
	Warnings []string `json:"warnings"`
}

// ToolHashes names tools exactly as the owner saw them.
type ToolHashes struct {
	Hashes []string `json:"hashes"`
}
