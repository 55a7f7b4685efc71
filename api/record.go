package api

import (
	"encoding/json"
	"time"
)

// Change is what one turn, or one applied proposal, did to the owner's files.
type Change struct {
	// ID is the turn's or the proposal's.
	ID           string    `json:"id"`
	Conversation string    `json:"conversation"`
	Time         time.Time `json:"time"`
	// Files lists the first of the Changed files.
	Files   []File `json:"files"`
	Changed int    `json:"changed"`
	Undone  bool   `json:"undone"`
	// Bytes is the room that undo takes for it.
	Bytes int64 `json:"bytes"`
	// Groups sums up all the changed files, if there are many.
	Groups []FileGroup `json:"groups,omitempty"`
}

// Proposal is a frozen change that lands only if the owner applies it.
type Proposal struct {
	ID           string    `json:"id"`
	Conversation string    `json:"conversation"`
	Time         time.Time `json:"time"`
	// Files lists the first of the Changed files.
	Files   []File `json:"files"`
	Changed int    `json:"changed"`
	Why     string `json:"why"`
	// Appliable is false for a hidden or sealed file.
	Appliable bool `json:"appliable"`
}

// Diff is a unified diff. It is untrusted text.
type Diff struct {
	Text string `json:"text"`
}

// AuditQuery filters the audit log. Empty fields match everything.
type AuditQuery struct {
	// Before is the Next of the previous page.
	Before       int64  `json:"before,omitempty"`
	Limit        int    `json:"limit,omitempty"`
	Kind         string `json:"kind,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	Tool         string `json:"tool,omitempty"`
	Verdict      string `json:"verdict,omitempty"`
	Outcome      string `json:"outcome,omitempty"`
	Text         string `json:"text,omitempty"`
}

// AuditPage is part of a search. It can be short or empty and still have a Next.
type AuditPage struct {
	Entries []AuditEntry `json:"entries"`
	// Next is zero at the start of the log.
	Next int64 `json:"next"`
}

// AuditEntry is one line of the audit log.
type AuditEntry struct {
	// ID is the entry's number in the chain.
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	Kind         string    `json:"kind"`
	Conversation string    `json:"conversation,omitempty"`
	Turn         string    `json:"turn,omitempty"`
	Call         string    `json:"call,omitempty"`
	Tool         string    `json:"tool,omitempty"`
	Verdict      string    `json:"verdict,omitempty"`
	Rule         string    `json:"rule,omitempty"`
	Outcome      string    `json:"outcome,omitempty"`
	Summary      string    `json:"summary,omitempty"`
	// Detail is given by ShowAudit alone.
	Detail json.RawMessage `json:"detail,omitempty"`
}

// Verification is the result of checking the audit log.
type Verification struct {
	Intact  bool   `json:"intact"`
	Entries int64  `json:"entries"`
	Problem string `json:"problem,omitempty"`
}

// Usage is what Albert has spent.
type Usage struct {
	// Days holds the last 90 days that had any use, newest first.
	Days []DayUsage `json:"days"`
	// Today counts against Budget. Cached tokens count a tenth.
	Today     int   `json:"today"`
	Budget    int   `json:"budget"`
	UndoBytes int64 `json:"undo_bytes"`
	UndoQuota int64 `json:"undo_quota"`
}

// DayUsage is the tokens that one role used on one local day.
type DayUsage struct {
	// ID is the day and the role.
	ID  string `json:"id"`
	Day string `json:"day"`
	// Role is agent, judge or reporter.
	Role     string `json:"role"`
	Requests int    `json:"requests"`
	Tokens   Tokens `json:"tokens"`
}

// Alert is something that the owner should know.
type Alert struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Kind is credential, concern, judge, halt, call, files or audit.
	Kind         string `json:"kind"`
	Conversation string `json:"conversation,omitempty"`
	// Text can quote a model, so it is untrusted.
	Text string `json:"text"`
}
