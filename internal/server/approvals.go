package server

import (
	"context"
	"net/http"
	"os"
	"path/filepath"

	"albert/api"
	"albert/internal/conversation"
)

func (s *Server) approvalRoutes(mux *http.ServeMux) {
	desk, grants := s.Dispatcher.Desk, s.Dispatcher.Grants
	List(mux, api.ListApprovals, func() ([]api.Approval, error) { return desk.List(), nil })
	Act(mux, api.AnswerApproval, s.answer)
	List(mux, api.ListGrants, func() ([]api.Grant, error) { return grants.List(), nil })
	Handle(mux, api.GrantFolder, s.grantFolder)
	Act(mux, api.RevokeGrant, func(grant api.Ref) error { return grants.Revoke(grant.ID) })
}

// answer leaves the card open if the owner's edit could not run.
func (s *Server) answer(answer api.Answer) error {
	desk := s.Dispatcher.Desk
	for _, card := range desk.List() {
		if card.ID != answer.ID || len(answer.Arguments) == 0 {
			continue
		}
		if card.Kind != api.OutboxCard {
			return api.Invalid("only an item of the outbox can be edited")
		}
		if err := s.Dispatcher.CheckEdit(card, answer.Arguments); err != nil {
			return err
		}
	}
	return desk.Answer(answer)
}

func (s *Server) grantFolder(_ context.Context, request api.FolderGrant) (api.Grant, error) {
	if _, err := s.Agent.Conversations.Get(request.Conversation); err != nil {
		return api.Grant{}, err
	}
	folder, err := filepath.EvalSymlinks(request.Folder)
	if info, _ := os.Stat(folder); err != nil || info == nil || !info.IsDir() || !filepath.IsAbs(folder) {
		return api.Grant{}, api.Invalid("%q is not the absolute path of a folder", request.Folder)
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
