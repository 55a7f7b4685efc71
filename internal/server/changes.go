package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/change"
	"albert/internal/conversation"
	"albert/internal/dispatch"
	"albert/internal/wording"
)

func (s *Server) changeRoutes(mux *http.ServeMux) {
	journal := s.Dispatcher.Journal
	List(mux, api.ListChanges, change.ListChanges(journal, publicChange).List)
	List(mux, api.ListProposals, change.ListProposals(journal, publicProposal).List)
	Handle(mux, api.ShowChange, s.diff(journal.Diff))
	Handle(mux, api.ShowProposal, s.diff(journal.ProposalDiff))
	Handle(mux, api.Undo, s.Undo)
	Handle(mux, api.ApplyProposal, s.land("proposal", "applied your proposal for", func(id string) (change.Entry, error) {
		return journal.ApplyProposal(s.Dispatcher.Files.View(), id)
	}))
	Act(mux, api.DiscardProposal, func(proposal api.Ref) error {
		entry := audit.Entry{Kind: "proposal", Summary: s.Dispatcher.Scrub("discarded " + proposal.ID)}
		return s.Dispatcher.Audit.MakingRoom(entry, func() error { return journal.Discard(proposal.ID) })
	})
}

// Undo takes a turn's changes back for the owner.
func (s *Server) Undo(ctx context.Context, turn api.Ref) (api.Change, error) {
	return s.land("undo", "undid your changes to", s.Dispatcher.Journal.Undo)(ctx, turn)
}

func (s *Server) diff(of func(id string) (string, error)) func(context.Context, api.Ref) (api.Diff, error) {
	return func(_ context.Context, ref api.Ref) (api.Diff, error) {
		text, err := of(ref.ID)
		return api.Diff{Text: s.Dispatcher.Scrub(text)}, err
	}
}

// land changes files for the owner: the intent is recorded first, and the
// outcome after. The agent hears of it at its next step.
func (s *Server) land(kind, deed string, do func(id string) (change.Entry, error)) func(context.Context, api.Ref) (api.Change, error) {
	return func(_ context.Context, ref api.Ref) (api.Change, error) {
		log := s.Dispatcher.Audit
		entry := audit.Entry{Kind: kind, Outcome: string(api.Running), Summary: "the owner asked for it"}
		if err := log.Commit(entry, ref); err != nil {
			return api.Change{}, err
		}
		landed, err := do(ref.ID)
		unraised := s.Dispatcher.AlertToLeftovers()
		if err != nil {
			entry.Outcome, entry.Summary = string(api.Failed), err.Error()
			_, unrecorded := log.Append(entry, ref)
			return api.Change{}, errors.Join(err, unrecorded, unraised)
		}
		done := publicChange(landed)
		entry.Conversation, entry.Outcome, entry.Summary = done.Conversation, string(api.Done), done.ID+": "+wording.Plural(done.Changed, "file")
		text := "The owner " + deed + " these files:"
		for _, file := range done.Files {
			if text += "\n" + file.Path; file.Kind == change.NotRestored {
				text += " (could not be restored)"
			}
		}
		_, err = log.Append(entry, done)
		if err := errors.Join(err, unraised, s.Agent.Conversations.Tell(done.Conversation, conversation.News{Text: text})); err != nil {
			return done, fmt.Errorf("the files were changed, but that could not be recorded: %w", err)
		}
		return done, nil
	}
}

func publicChange(entry change.Entry) api.Change {
	return api.Change{
		ID: entry.ID, Conversation: entry.Conversation, Time: entry.Time,
		Files: dispatch.ShownFiles(entry.Files), Changed: len(entry.Files), Undone: entry.Undone, Bytes: entry.Bytes,
		Groups: dispatch.GroupedFiles(entry.Files),
	}
}

func publicProposal(proposal change.Proposal) api.Proposal {
	return api.Proposal{
		ID: proposal.ID, Conversation: proposal.Conversation, Time: proposal.Time,
		Files: dispatch.ShownFiles(proposal.Files), Changed: len(proposal.Files), Why: proposal.Why, Appliable: proposal.Appliable,
	}
}
