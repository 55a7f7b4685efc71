package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"albert/api"
	"albert/internal/conversation"
)

const maxPage = 1000

func (s *Server) turnRoutes(mux *http.ServeMux) {
	Handle(mux, api.StartTurn, s.startTurn)
	mux.HandleFunc("POST "+api.WatchTurn.Path, s.watchTurn)
	Handle(mux, api.StopTurn, func(ctx context.Context, turn api.Ref) (api.None, error) {
		if err := s.checkTurn(ctx, turn.ID); err != nil {
			return api.None{}, err
		}
		return api.None{}, s.Agent.Stop(turn.ID)
	})
	Handle(mux, api.ListConversations, s.listConversations)
	Handle(mux, api.GetConversation, s.getConversation)
	Handle(mux, api.FindConversations, func(_ context.Context, words api.Document) ([]api.Conversation, error) {
		talks, err := s.Agent.Conversations.Find(words.Text)
		return convert(talks, conversation.Conversation.Public), err
	})
	Act(mux, api.RenameConversation, func(next api.Title) error {
		return s.recorded("conversation", "renamed "+next.ID, nil, func() error { return s.Agent.Conversations.Rename(next.ID, next.Title) })
	})
	Act(mux, api.DeleteConversation, func(talk api.Ref) error { return s.Agent.Delete(talk.ID) })
	Handle(mux, api.ReadDocument, readDocument)
}

// checkConversation hides from a program every conversation that it did not begin.
func (s *Server) checkConversation(ctx context.Context, id string) error {
	if isOwner(ctx) {
		return nil
	}
	return s.Agent.Conversations.CheckProgram(id, programOf(ctx))
}

func (s *Server) checkTurn(ctx context.Context, id string) error {
	if isOwner(ctx) {
		return nil
	}
	turn, err := s.Agent.Turn(id)
	if err != nil || s.checkConversation(ctx, turn.Conversation) != nil {
		return api.NotFound("there is no turn %q", id)
	}
	return nil
}

func (s *Server) startTurn(ctx context.Context, request api.TurnRequest) (api.Turn, error) {
	if request.Conversation != "" {
		if err := s.checkConversation(ctx, request.Conversation); err != nil {
			return api.Turn{}, err
		}
	}
	caller, _ := callerOf(ctx)
	turn, err := s.Agent.Start(caller.Channel, request)
	if err == nil && !isOwner(ctx) && request.Conversation == "" {
		err = s.Agent.Conversations.Assign(turn.Conversation, caller.Program)
	}
	return s.turnFor(ctx, turn), err
}

func (s *Server) watchTurn(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	watch, err := admit(w, r, api.WatchTurn)
	if err == nil {
		err = s.checkTurn(ctx, watch.Turn)
	}
	if err != nil {
		Fail(w, err)
		return
	}
	streaming := false
	err = s.Agent.Watch(ctx, watch.Turn, watch.After, func(events []api.Event) error {
		if !streaming {
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("Cache-Control", "no-store")
			streaming = true
		}
		for _, event := range events {
			if err := s.writeEvent(ctx, w, event); err != nil {
				return err
			}
		}
		return http.NewResponseController(w).Flush()
	})
	if !streaming {
		Fail(w, cmp.Or[error](err, api.ErrRestarting))
	}
}

func (s *Server) writeEvent(ctx context.Context, w http.ResponseWriter, event api.Event) error {
	event, shown := s.eventFor(ctx, event)
	if !shown {
		return nil
	}
	data, err := json.Marshal(event)
	if err == nil {
		_, err = fmt.Fprintf(w, "id: %d\ndata: %s\n\n", event.ID, data)
	}
	return err
}

func (s *Server) listConversations(ctx context.Context, page api.Page) ([]api.Conversation, error) {
	if page.Offset < 0 || page.Limit < 0 || page.Limit > maxPage {
		return nil, api.Invalid("offset must not be negative, and limit must be from 0 to %d", maxPage)
	}
	if !isOwner(ctx) {
		talks, err := s.Agent.Conversations.OfProgram(programOf(ctx), page)
		return convert(talks, conversationForProgram), err
	}
	talks, err := s.Agent.Conversations.List("", page)
	return convert(talks, conversation.Conversation.Public), err
}

func (s *Server) getConversation(ctx context.Context, ref api.Ref) (api.Transcript, error) {
	if err := s.checkConversation(ctx, ref.ID); err != nil {
		return api.Transcript{}, err
	}
	transcript, err := s.Agent.Transcript(ref.ID)
	if !isOwner(ctx) {
		transcript.Conversation.Labels = []string{}
		transcript.Turns = convert(transcript.Turns, func(turn api.Turn) api.Turn { return s.turnFor(ctx, turn) })
	}
	return transcript, err
}
