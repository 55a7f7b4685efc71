package api

var (
	// GetStatus answers once the orchestrator is ready.
	GetStatus = Route[None, Status]{"/v1/status", Agent}
	// Restart drains running calls, checks the seal and starts again. It answers
	// first; the restart is over when Status.Started has changed.
	Restart = Route[None, None]{"/v1/restart", Admin}

	// StartTurn stores the owner's message and starts the agent on it.
	StartTurn = Route[TurnRequest, Turn]{"/v1/turns/start", Agent}
	// WatchTurn streams a turn's events until the one of type "done". A stream
	// that ends sooner was cut: watch again, after the last id seen.
	WatchTurn = Route[Watch, Event]{"/v1/turns/watch", Agent}
	// StopTurn ends a turn and its processes. The conversation stays usable.
	StopTurn = Route[Ref, None]{"/v1/turns/stop", Agent}
	// ListConversations lists conversations, most recently used first.
	ListConversations = Route[Page, []Conversation]{"/v1/conversations/list", Agent}
	// GetConversation gives a conversation with its turns.
	GetConversation = Route[Ref, Transcript]{"/v1/conversations/get", Agent}
	// FindConversations lists the conversations whose titles hold every word of the text.
	FindConversations = Route[Document, []Conversation]{"/v1/conversations/find", Owner}
	// RenameConversation gives a conversation another title.
	RenameConversation = Route[Title, None]{"/v1/conversations/rename", Owner}
	// DeleteConversation deletes a conversation that is not running. The audit log keeps its entries.
	DeleteConversation = Route[Ref, None]{"/v1/conversations/delete", Owner}
	// ReadDocument gives the text of a PDF, docx or xlsx file, to attach to a message.
	ReadDocument = Route[Upload, Attachment]{"/v1/attachments/read", Owner}

	// ListApprovals lists the approvals that wait for the owner, oldest first.
	ListApprovals = Route[None, []Approval]{"/v1/approvals/list", Owner}
	// AnswerApproval answers one approval, once. One that grants a folder or adds a job needs Admin.
	AnswerApproval = Route[Answer, None]{"/v1/approvals/answer", Owner}
	// ListGrants lists the grants in force.
	ListGrants = Route[None, []Grant]{"/v1/grants/list", Owner}
	// GrantFolder opens one more folder to one conversation, for an hour.
	GrantFolder = Route[FolderGrant, Grant]{"/v1/grants/add", Admin}
	// RevokeGrant ends a grant.
	RevokeGrant = Route[Ref, None]{"/v1/grants/revoke", Owner}

	// ListChanges lists the turns that changed files, newest first.
	ListChanges = Route[None, []Change]{"/v1/changes/list", Owner}
	// ShowChange gives the unified diff of a turn's changes.
	ShowChange = Route[Ref, Diff]{"/v1/changes/show", Owner}
	// Undo undoes the named turn, or with an empty id the last that changed files.
	Undo = Route[Ref, Change]{"/v1/changes/undo", Owner}
	// ListProposals lists the changes that wait for the owner.
	ListProposals = Route[None, []Proposal]{"/v1/proposals/list", Owner}
	// ShowProposal gives a proposal's unified diff.
	ShowProposal = Route[Ref, Diff]{"/v1/proposals/show", Owner}
	// ApplyProposal lands a proposal. Undo takes it back under the same id.
	// A proposal can plant a file that the host runs as the owner.
	ApplyProposal = Route[Ref, Change]{"/v1/proposals/apply", Admin}
	// DiscardProposal drops a proposal.
	DiscardProposal = Route[Ref, None]{"/v1/proposals/discard", Owner}

	// SearchAudit pages through the audit log, newest first.
	SearchAudit = Route[AuditQuery, AuditPage]{"/v1/audit/search", Owner}
	// ShowAudit gives one entry with its decrypted detail.
	ShowAudit = Route[Ref, AuditEntry]{"/v1/audit/show", Owner}
	// VerifyAudit checks the whole chain and its anchor.
	VerifyAudit = Route[None, Verification]{"/v1/audit/verify", Owner}
	// GetUsage gives token use by day and the room that undo takes.
	GetUsage = Route[None, Usage]{"/v1/usage", Owner}
	// ListAlerts lists the alerts that the owner has not dismissed, newest first.
	ListAlerts = Route[None, []Alert]{"/v1/alerts/list", Owner}
	// DismissAlert dismisses an alert. A dismissed credential finding never
	// stops a turn again, and is still redacted.
	DismissAlert = Route[Ref, None]{"/v1/alerts/dismiss", Owner}

	// ListSecrets lists the names of stored secrets. No route gives a value.
	ListSecrets = Route[None, []Secret]{"/v1/secrets/list", Owner}
	// SetSecret stores a secret.
	SetSecret = Route[NewSecret, None]{"/v1/secrets/set", Admin}
	// RemoveSecret removes a secret.
	RemoveSecret = Route[Ref, None]{"/v1/secrets/remove", Admin}

	// Explain gives the gate's decision on a call, without running it.
	Explain = Route[Hypothesis, Explanation]{"/v1/explain", Owner}
	// ValidateJudge runs the test cases on a judge model. On a pass it pins
	// that model, reseals and restarts.
	ValidateJudge = Route[JudgeChoice, Validation]{"/v1/judge/validate", Admin}
	// GetSettings gives the settings in force.
	GetSettings = Route[None, Settings]{"/v1/settings/get", Owner}
	// SetSettings saves the settings, reseals and restarts.
	SetSettings = Route[Settings, None]{"/v1/settings/set", Admin}
	// GetConstitution gives the constitution in force.
	GetConstitution = Route[None, Document]{"/v1/constitution/get", Owner}
	// CheckConstitution parses a draft and replays recent calls against it.
	CheckConstitution = Route[Document, Review]{"/v1/constitution/check", Owner}
	// SetConstitution saves the constitution, reseals and restarts.
	SetConstitution = Route[Document, None]{"/v1/constitution/set", Admin}
)
