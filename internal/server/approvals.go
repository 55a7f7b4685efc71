package server

import (
	"context"
	"net/http"

	"albert/api"
	"albert/internal/conversation"
)

func (s *Server) approvalRoutes(mux *http.ServeMux) {
	desk, grants := s.Dispatcher.Desk, s.Dispatcher.Grants
	List(mux, api.ListApprovals, func() ([]api.Approval, error) { return desk.List(), nil })
	Handle(mux, api.AnswerApproval, func(ctx context.Context, answer api.Answer) (api.None, error) {
		return api.None{}, s.answer(ctx, answer)
	})
	List(mux, api.ListGrants, func() ([]api.Grant, error) { return grants.List(), nil })
	Handle(mux, api.GrantFolder, s.grantFolder)
	Act(mux, api.RevokeGrant, func(grant api.Ref) error { return grants.Revoke(grant.ID) })
}

// answer leaves the card open if the answer cannot be taken.
func (s *Server) answer(ctx context.Context, answer api.Answer) error {
	desk := s.Dispatcher.Desk
	for _, card := range desk.List() {
		if card.ID != answer.ID {
			continue
		}
		if err := s.checkAnswer(ctx, card, answer); err != nil {
			return err
		}
	}
	return desk.Answer(answer)
}

func (s *Server) checkAnswer(ctx context.Context, card api.Approval, answer api.Answer) error {
	// A card is no way round the access that widening folders or adding a job needs.
	if answer.Grant && card.Folder != "" || answer.Approve && card.Schedules {
		if err := permit(ctx, api.Admin); err != nil {
			return err
		}
	}
	switch {
	case len(answer.Arguments) == 0:
		return nil
	case card.Kind != api.OutboxCard:
		return api.Invalid("only an item of the outbox can be edited")
	}
	return s.Dispatcher.CheckEdit(card, answer.Arguments)
}

func (s *Server) grantFolder(_ context.Context, request api.FolderGrant) (api.Grant, error) {
	if _, err := s.Agent.Conversations.Get(request.Conversation); err != nil {
		return api.Grant{}, err
	}
	folder, err := realFolder(request.Folder)
	if err != nil {
		return api.Grant{}, err
	}
	request.Folder = folder
	grant, err := s.Dispatcher.Grants.AddFolder(request)
	if err != nil {
		return grant, err
	}
	text := "For the next hour the owner lets you read " + folder
	if grant.Write {
		text += " and change it"
	}
	return grant, s.Agent.Conversations.Tell(grant.Conversation, conversation.News{Text: text + "."})
}
