package agent

import (
	"albert/internal/audit"
)

// Delete removes a conversation from the store and from the search. What it
// did stays: its changes, its memories and its entries in the audit log.
func (a *Agent) Delete(id string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.payArrears(); err != nil {
		return err
	}
	if err := a.Conversations.CheckIdle(id); err != nil {
		return err
	}
	if err := a.Dispatcher.Audit.Commit(audit.Entry{Kind: "conversation", Conversation: id, Summary: "the owner asked to delete it"}, nil); err != nil {
		return err
	}
	if a.Memory != nil {
		if err := a.Memory.Unindex(id); err != nil {
			return err
		}
	}
	return a.Conversations.Delete(id)
}
