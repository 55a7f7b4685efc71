package api

import (
	"encoding/json"
	"time"
)

// TurnRequest is one message from the owner.
type TurnRequest struct {
	// Conversation continues that conversation; empty starts a new one.
	Conversation string `json:"conversation,omitempty"`
	// Text is what the owner typed.
	Text string `json:"text"`
	// Attachments are piped or attached text: never the owner's own words.
	Attachments []Attachment `json:"attachments,omitempty"`
	// Wait lets a call wait for the owner's approval. Without it an ask is a denial.
	Wait bool `json:"wait,omitempty"`
}

// Attachment is text that came with a message.
type Attachment struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Upload is a file from the owner's browser.
type Upload struct {
	Name   string `json:"name"`
	Base64 string `json:"base64"`
}

// Title is a new title for the conversation with that ID.
type Title struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// TurnState is how far a turn has come.
type TurnState string

// The states of a turn. Only TurnReplied means that the agent finished.
const (
	TurnRunning TurnState = "running"
	TurnReplied TurnState = "replied"
	TurnStopped TurnState = "stopped" // by the owner, a limit, or a concern
	TurnFailed  TurnState = "failed"
)

// Turn is one message of the owner's and all that came of it.
type Turn struct {
	ID           string    `json:"id"`
	Conversation string    `json:"conversation"`
	State        TurnState `json:"state"`
	Started      time.Time `json:"started"`
	// Text is the owner's message, and Attachments the names of what came with it.
	Text        string   `json:"text"`
	Attachments []string `json:"attachments,omitempty"`
	// Reply is the agent's own words, in Markdown. It is untrusted.
	Reply string `json:"reply"`
	// Report is the reporter model's account, if there is one. It is untrusted.
	Report string `json:"report"`
	// Calls is the receipt, written by code.
	Calls []Call `json:"calls"`
	// Notices are Albert's own remarks to the owner.
	Notices []string `json:"notices,omitempty"`
	// Error says why a stopped or failed turn ended.
	Error  string `json:"error,omitempty"`
	Tokens Tokens `json:"tokens"`
}

// Outcome is what became of a call.
type Outcome string

// The outcomes. Running, Waiting and Held are seen only while a turn runs.
const (
	Running  Outcome = "running"
	Waiting  Outcome = "waiting" // for the owner's approval
	Held     Outcome = "held"    // in the outbox, for review at the end of the turn
	Done     Outcome = "done"
	Failed   Outcome = "failed"
	Denied   Outcome = "denied"
	Pending  Outcome = "pending" // queued until the judge is back
	Proposed Outcome = "proposed"
	Unknown  Outcome = "unknown" // started, with no outcome on record
)

// Call is one line of a receipt.
type Call struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Arguments is an object, or a string if the model wrote no valid JSON object.
	Arguments json.RawMessage `json:"arguments"`
	// Summary is the call's subject in one line, such as a path or a command.
	Summary string  `json:"summary"`
	Tier    int     `json:"tier"`
	Outcome Outcome `json:"outcome"`
	// Verdict is allow, ask or deny, and Rule is what decided it.
	Verdict string `json:"verdict,omitempty"`
	Rule    string `json:"rule,omitempty"`
	// Approved says that the owner said yes to this call.
	Approved bool `json:"approved,omitempty"`
	// Reason says why a call was not done, and Remedy what the owner can do.
	Reason string `json:"reason,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// Files lists the first of the Changed files that the call changed.
	Files   []File `json:"files,omitempty"`
	Changed int    `json:"changed,omitempty"`
	// Groups sums up all the changed files, if there are many.
	Groups []FileGroup `json:"groups,omitempty"`
	// Notes say what of a change set was left out, and why.
	Notes []string `json:"notes,omitempty"`
	// Answer is the reader model's, for the owner alone. It is untrusted.
	Answer string `json:"answer,omitempty"`
	// Proposal is the id of the proposal that the call left.
	Proposal string `json:"proposal,omitempty"`
	// Late marks a call of an earlier turn that ended after that turn did.
	Late bool `json:"late,omitempty"`
}

// File is one changed path.
type File struct {
	Path string `json:"path"`
	// From is where a moved file was.
	From string `json:"from,omitempty"`
	// Kind is added, changed, deleted or moved.
	Kind string `json:"kind"`
}

// FileGroup is Count files in the folder Path that changed in the same way. A
// group of one is that file.
type FileGroup struct {
	Path  string `json:"path"`
	From  string `json:"from,omitempty"`
	Kind  string `json:"kind"`
	Count int    `json:"count"`
}

// Tokens counts a model's tokens. Input leaves out those that were Cached.
type Tokens struct {
	Input  int `json:"input"`
	Cached int `json:"cached"`
	Output int `json:"output"`
}

// Watch asks for the events of a turn whose ids are above After.
type Watch struct {
	Turn  string `json:"turn"`
	After int64  `json:"after,omitempty"`
}

// EventType says which field of an Event is set.
type EventType string

// The types of event.
const (
	EventTurn     EventType = "turn"     // Turn: the state so far, replacing any earlier
	EventText     EventType = "text"     // Text: more of the reply
	EventCall     EventType = "call"     // Call: new, or replacing the one with its id
	EventApproval EventType = "approval" // Approval: open until its call's next event
	EventNotice   EventType = "notice"   // Text: one more notice
	EventJudging  EventType = "judging"  // no field: the judge is deciding, until the next event
	EventDone     EventType = "done"     // Turn: the final state
)

// Event is one step of a turn. Ids rise, also across a restart.
type Event struct {
	ID       int64     `json:"id"`
	Type     EventType `json:"type"`
	Text     string    `json:"text,omitempty"`
	Call     *Call     `json:"call,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
	Turn     *Turn     `json:"turn,omitempty"`
}

// Page selects part of a listing. A zero Limit takes 100.
type Page struct {
	Offset int `json:"offset,omitempty"`
	Limit  int `json:"limit,omitempty"`
}

// Conversation is a run of turns that share a history and labels.
type Conversation struct {
	ID string `json:"id"`
	// Title is the start of the first message, unless the owner renamed it.
	Title   string    `json:"title"`
	Channel string    `json:"channel"`
	Labels  []string  `json:"labels"`
	Updated time.Time `json:"updated"`
	// Halted means that the circuit breaker ended the conversation for good.
	Halted bool `json:"halted,omitempty"`
}

// Transcript is a conversation with its turns, oldest first.
type Transcript struct {
	Conversation Conversation `json:"conversation"`
	Turns        []Turn       `json:"turns"`
}
