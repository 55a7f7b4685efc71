package api

import "time"

var (
	// ListMemories lists what Albert remembers, newest first.
	ListMemories = Route[MemoryFilter, []Memory]{"/v1/memory/list", Owner}
	// SearchMemory ranks memories and past conversations, best first.
	SearchMemory = Route[MemoryQuery, []Memory]{"/v1/memory/search", Owner}
	// ShowMemory gives one entry.
	ShowMemory = Route[Ref, Memory]{"/v1/memory/show", Owner}
	// AddMemory stores the owner's own words as a high-trust entry.
	AddMemory = Route[NewMemory, Memory]{"/v1/memory/add", Admin}
	// ImportMemories adds low-trust entries: all of them, or none.
	ImportMemories = Route[MemoryImport, MemoriesImported]{"/v1/memory/import", Admin}
	// EditMemory replaces an entry's text, and keeps its trust and the earlier text.
	EditMemory = Route[MemoryEdit, Memory]{"/v1/memory/edit", Admin}
	// PromoteMemory makes an entry high-trust.
	PromoteMemory = Route[Ref, Memory]{"/v1/memory/promote", Admin}
	// UndoMemory takes back an entry's last edit or promotion.
	UndoMemory = Route[Ref, Memory]{"/v1/memory/undo", Admin}
	// ForgetMemory deletes an entry with its earlier versions, and takes the
	// turns that hold its words out of search.
	ForgetMemory = Route[Ref, None]{"/v1/memory/forget", Owner}
)

// The limits of one entry, one import and one listing.
const (
	MaxMemoryChars      = 2000
	MaxImportedMemories = 10_000
	MaxListedMemories   = 1000
)

// Trust says whether a memory is the owner's own word.
type Trust string

// The levels of trust.
const (
	HighTrust Trust = "high"
	LowTrust  Trust = "low"
)

// MemoryKind tells entries apart.
type MemoryKind string

// The kinds of memory. Only a search gives a conversation, whose id is a turn's.
const (
	MemoryFact         MemoryKind = "fact"
	MemoryPending      MemoryKind = "pending"
	MemoryConversation MemoryKind = "conversation"
)

// Memory is one entry.
type Memory struct {
	ID    string     `json:"id"`
	Kind  MemoryKind `json:"kind"`
	Text  string     `json:"text"`
	Trust Trust      `json:"trust"`
	// Source says who wrote it, and where.
	Source       string `json:"source"`
	Conversation string `json:"conversation,omitempty"`
	// Labels are those that a conversation takes on when it recalls the entry.
	Labels  []string  `json:"labels"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
	// Earlier holds what edits and promotions replaced, oldest first.
	Earlier []MemoryVersion `json:"earlier,omitempty"`
}

// MemoryVersion is an entry as it once stood.
type MemoryVersion struct {
	Text     string    `json:"text"`
	Trust    Trust     `json:"trust"`
	Replaced time.Time `json:"replaced"`
}

// MemoryFilter picks a page of entries.
type MemoryFilter struct {
	// Trust, when set, leaves out the other level.
	Trust Trust `json:"trust,omitempty"`
	// After is the id of the last entry of the page before.
	After string `json:"after,omitempty"`
	// Limit is 100 unless set, and 1,000 at most.
	Limit int `json:"limit,omitempty"`
}

// MemoryQuery is words to look for. No character in it is an operator.
type MemoryQuery struct {
	Query string `json:"query"`
}

// NewMemory is an entry that the owner writes.
type NewMemory struct {
	Text string `json:"text"`
	// Pending marks something to do later.
	Pending bool `json:"pending,omitempty"`
}

// MemoryEdit is a new text for an entry.
type MemoryEdit struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// MemoryImport is up to 10,000 texts of up to 2,000 characters from one source.
type MemoryImport struct {
	Source string   `json:"source"`
	Texts  []string `json:"texts"`
}

// MemoriesImported counts the texts that were new, and those known already.
type MemoriesImported struct {
	Added int `json:"added"`
	Known int `json:"known"`
}
