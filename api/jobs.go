package api

import "time"

var (
	// ListJobs gives the owner's jobs and then the system's. It changes nothing.
	ListJobs = Route[None, []Job]{"/v1/jobs/list", Owner}
	// AddJob schedules a job, with all that it lists as approved.
	AddJob = Route[NewJob, Job]{"/v1/jobs/add", Admin}
	// EditJob replaces the settings of the job of that name. Its record, author and labels stay, and so does a pause.
	EditJob = Route[NewJob, Job]{"/v1/jobs/edit", Admin}
	// RemoveJob removes the job of that name with its record, and stops its run.
	RemoveJob = Route[Ref, None]{"/v1/jobs/remove", Admin}
	// PauseJob keeps the job of that name from coming due.
	PauseJob = Route[Ref, None]{"/v1/jobs/pause", Admin}
	// ResumeJob lets a paused job run again, from its next slot.
	ResumeJob = Route[Ref, None]{"/v1/jobs/resume", Admin}
	// RunJob runs the job of that name now, and answers when that run has ended.
	RunJob = Route[Ref, JobRun]{"/v1/jobs/run", Admin}
	// ListJobRuns gives the record of the job of that name, newest first.
	ListJobRuns = Route[Ref, []JobRun]{"/v1/jobs/runs", Owner}
	// ListReminders gives the reminders that have yet to fire, soonest first.
	ListReminders = Route[None, []Reminder]{"/v1/reminders/list", Owner}
	// CancelReminder removes a reminder.
	CancelReminder = Route[Ref, None]{"/v1/reminders/cancel", Owner}
	// AwaitReminders answers once reminders that were not set on a phone have fired.
	AwaitReminders = Route[FiredAfter, []Reminder]{"/v1/reminders/await", Owner}
)

// NewJob is a prompt, when to run it, and all that its runs may use.
type NewJob struct {
	Name string `json:"name"`
	// Cron has five fields: minute, hour, day of month, month and day of week.
	Cron string `json:"cron"`
	// Zone is an IANA name. Empty takes the owner's.
	Zone   string `json:"zone,omitempty"`
	Prompt string `json:"prompt"`
	// Channel gets the results: telegram, whatsapp or alerts. Empty means the
	// paired phone, or else alerts.
	Channel string `json:"channel,omitempty"`
	// Sites are hosts, each with its port unless that is 80 or 443.
	Sites       []string `json:"sites,omitempty"`
	Accounts    []string `json:"accounts,omitempty"`
	Recipients  []string `json:"recipients,omitempty"`
	Credentials []string `json:"credentials,omitempty"`
	// Send allows more than fetching at its sites: forms, and commands that reach them.
	Send bool `json:"send,omitempty"`
	// Search allows web search, and fetching the links that it finds.
	Search bool `json:"search,omitempty"`
	// Attempts is how often a slot is tried if its runs fail having only read: 1 to 10, by default 3.
	Attempts int `json:"attempts,omitempty"`
	// PauseAfter is how many slots in a row may fail before the job is paused: 1 to 1,000, by default 3.
	PauseAfter int `json:"pause_after,omitempty"`
	// Paused adds the job without letting it come due.
	Paused bool `json:"paused,omitempty"`
	// Imported says that the owner did not type the prompt, which makes it untrusted.
	Imported bool `json:"imported,omitempty"`
}

// Job is a job as it stands.
type Job struct {
	Name string `json:"name"`
	// Schedule says in words when it runs.
	Schedule string `json:"schedule"`
	// Next is in the job's own zone. A paused job has none.
	Next time.Time `json:"next,omitzero"`
	// Paused says why the job is paused, if it is.
	Paused string `json:"paused,omitempty"`
	// System marks Albert's own housekeeping, which has no Settings.
	System   bool    `json:"system,omitempty"`
	Settings *NewJob `json:"settings,omitempty"`
	// Suggested says that the agent wrote the prompt. Every run starts with Labels.
	Suggested bool     `json:"suggested,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	Last      *JobRun  `json:"last,omitempty"`
}

// RunState is what became of a slot.
type RunState string

// The states of a slot.
const (
	SlotRunning RunState = "running"
	SlotRun     RunState = "run"
	SlotFailed  RunState = "failed"
	SlotMissed  RunState = "missed"
)

// JobRun is the record of one slot, or of a stretch of missed ones.
type JobRun struct {
	State RunState `json:"state"`
	// Slot is when it was due. A stretch has Slots of them, up to Through.
	Slot    time.Time `json:"slot"`
	Slots   int       `json:"slots"`
	Through time.Time `json:"through,omitzero"`
	// Manual marks a run that the owner started.
	Manual   bool `json:"manual,omitempty"`
	Attempts int  `json:"attempts,omitempty"`
	// Reason says why it failed or was missed.
	Reason string `json:"reason,omitempty"`
	// Conversation and Turn are those of the last attempt.
	Conversation string `json:"conversation,omitempty"`
	Turn         string `json:"turn,omitempty"`
}

// Reminder is a fixed text that the owner gets at a time.
type Reminder struct {
	ID  string    `json:"id"`
	Due time.Time `json:"due"`
	// Channel is the one that it was set on.
	Channel string `json:"channel"`
	// Text is the agent's own words. It is untrusted.
	Text  string    `json:"text"`
	Fired time.Time `json:"fired,omitzero"`
}

// FiredAfter asks for the reminders that fire after a time.
type FiredAfter struct {
	After time.Time `json:"after"`
}
