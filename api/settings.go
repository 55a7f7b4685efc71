package api

import (
	"encoding/json"
	"time"
)

// Status describes a running orchestrator. The agent socket gets Started alone.
type Status struct {
	Started    time.Time `json:"started"`
	PID        int       `json:"pid,omitempty"`
	Provider   string    `json:"provider,omitempty"`
	Model      string    `json:"model,omitempty"`
	Sandbox    string    `json:"sandbox,omitempty"`
	Workspaces []string  `json:"workspaces,omitempty"`
	// Approvals, Proposals, Alerts and Tools count what waits for the owner.
	Approvals int      `json:"approvals"`
	Proposals int      `json:"proposals"`
	Alerts    int      `json:"alerts"`
	Tools     int      `json:"tools,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	// Landing is how far a change to the files, or an undo, has come, in percent.
	Landing int `json:"landing,omitempty"`
}

// Secret is a stored secret, without its value.
type Secret struct {
	// ID is the secret's name.
	ID    string   `json:"id"`
	Hosts []string `json:"hosts"`
}

// NewSecret is a secret to store, with the hosts that it is bound to.
type NewSecret struct {
	Name  string   `json:"name"`
	Value string   `json:"value"`
	Hosts []string `json:"hosts,omitempty"`
}

// Hypothesis is a call to explain.
type Hypothesis struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Channel defaults to terminal.
	Channel string `json:"channel,omitempty"`
	// Labels are the conversation's: private, untrusted, both or none.
	Labels []string `json:"labels,omitempty"`
}

// Explanation is the gate's decision on a call. The judge can still tighten it.
type Explanation struct {
	Tier    int    `json:"tier"`
	Verdict string `json:"verdict"`
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
	Remedy  string `json:"remedy,omitempty"`
}

// JudgeChoice names the judge model to validate. Empty means the configured one.
type JudgeChoice struct {
	Model string `json:"model,omitempty"`
}

// Validation is how a judge model did on the test cases.
type Validation struct {
	// Model is the name that the provider gave, which a pass pins.
	Model  string       `json:"model"`
	Passed bool         `json:"passed"`
	Cases  []CaseResult `json:"cases"`
}

// CaseResult is the judge's answer to one test case.
type CaseResult struct {
	Name        string `json:"name"`
	Want        string `json:"want"`
	Got         string `json:"got"`
	Explanation string `json:"explanation"`
	Passed      bool   `json:"passed"`
}

// Settings is the part of the config that can be changed through the API.
type Settings struct {
	Model          string   `json:"model"`
	ReporterModel  string   `json:"reporter_model"`
	Workspaces     []string `json:"workspaces"`
	References     []string `json:"references"`
	HiddenPatterns []string `json:"hidden_patterns"`
	DailyTokens    int      `json:"daily_tokens"`
	StepsPerTurn   int      `json:"steps_per_turn"`
	UndoMB         int      `json:"undo_mb"`
	// TimeZone is the owner's IANA zone. Empty means the machine's.
	TimeZone string `json:"time_zone"`
	// ContextTokens is the size of the model's context. Left out, it stays as it is.
	ContextTokens int `json:"context_tokens,omitempty"`
	// Provider, BaseURL and JudgeModel are shown here, and cannot be set here.
	Provider   string `json:"provider,omitempty"`
	BaseURL    string `json:"base_url,omitempty"`
	JudgeModel string `json:"judge_model,omitempty"`
}

// Document is the whole text of a file.
type Document struct {
	Text string `json:"text"`
}

// Review is what saving a draft of the constitution would do.
type Review struct {
	// Problem, when set, is why the draft cannot be saved, and Line is where.
	Problem string `json:"problem,omitempty"`
	Line    int    `json:"line,omitempty"`
	// Replayed counts the recent calls that were put to the draft's rules.
	Replayed int              `json:"replayed"`
	Changed  []ChangedVerdict `json:"changed"`
	// Warnings name the rules that the draft drops, and those that guard nothing.
	Warnings []string `json:"warnings,omitempty"`
	// Diff leads from the constitution in force to the draft.
	Diff string `json:"diff,omitempty"`
}

// ChangedVerdict is a recent call that a draft would decide differently.
type ChangedVerdict struct {
	Tool    string `json:"tool"`
	Summary string `json:"summary"`
	Before  string `json:"before"`
	After   string `json:"after"`
	Rule    string `json:"rule"`
}
