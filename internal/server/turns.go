package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"albert/api"
	"albert/internal/conversation"
	"albert/internal/gate"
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
}

// checkConversation hides the owner's conversations from the agent socket.
func (s *Server) checkConversation(ctx context.Context, id string) error {
	if isOwner(ctx) {
		return nil
	}
	talk, err := s.Agent.Conversations.Get(id)
	if err == nil && talk.Channel != gate.SDK {
		return conversation.Missing(id)
	}
	return err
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
	if !isOwner(ctx) {
		turn = turnForProgram(turn)
	}
	return turn, err
}

func (s *Server) watchTurn(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	watch, err := admit(w, r, api.WatchTurn)
	if err == nil {
		err = s.checkTurn(ctx, watch.Turn)
	}
	if err != nil {
		fail(w, err)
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
			if err := writeEvent(w, event, isOwner(ctx)); err != nil {
				return err
			}
		}
		return http.NewResponseController(w).Flush()
	})
	if !streaming {
		fail(w, cmp.Or[error](err, api.ErrRestarting))
	}
}

func writeEvent(w http.ResponseWriter, event api.Event, owner bool) error {
	if !owner {
		var shown bool
		if event, shown = eventForProgram(event); !shown {
			return nil
		}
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
	var only gate.Channel
	if !isOwner(ctx) {
		only = gate.SDK
	}
	talks, err := s.Agent.Conversations.List(only, page)
	return convert(talks, conversation.Conversation.Public), err
}

func (s *Server) getConversation(ctx context.Context, ref api.Ref) (api.Transcript, error) {
	if err := s.checkConversation(ctx, ref.ID); err != nil {
		return api.Transcript{}, err
	}
	transcript, err := s.Agent.Transcript(ref.ID)
	if !isOwner(ctx) {
		transcript.Turns = convert(transcript.Turns, turnForProgram)
	}
	return transcript, err
}
