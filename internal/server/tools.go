package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/conversation"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/tool/program"
)

// slowProgram is how long a program may leave an event unread before it is cut off.
const slowProgram = 10 * time.Second

// ServePrograms adds the routes by which programs offer tools and the owner confirms them.
func (s *Server) ServePrograms(mux *http.ServeMux, hub *program.Hub) {
	s.programs = hub
	mux.HandleFunc("POST "+api.ServeTools.Path, s.serveTools)
	Handle(mux, api.AnswerTool, func(ctx context.Context, result api.ToolResult) (api.None, error) {
		return api.None{}, hub.Answer(programOf(ctx), result)
	})
	List(mux, api.ListTools, func() ([]api.ProgramTool, error) { return hub.Review(s.plainScope()) })
	Act(mux, api.ConfirmTools, s.confirmTools)
	Act(mux, api.RemoveTool, s.removeTool)
	Handle(mux, api.UndoTools, s.undoTools)
}

func (s *Server) plainScope() tool.Scope { return tool.Scope{Files: s.Dispatcher.Files.View()} }

func (s *Server) serveTools(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	offer, err := admit(w, r, api.ServeTools)
	if err != nil {
		Fail(w, err)
		return
	}
	link, err := s.programs.Connect(programOf(ctx), offer)
	if err != nil {
		Fail(w, err)
		return
	}
	defer link.Close()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	for event := link.Greeting(); sendToolEvent(w, event) == nil; {
		select {
		case event = <-link.Events():
		case <-ctx.Done():
			return
		case <-serviceClosing(ctx):
			return
		}
	}
}

func sendToolEvent(w http.ResponseWriter, event api.ToolEvent) error {
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	stream := http.NewResponseController(w)
	_ = stream.SetWriteDeadline(time.Now().Add(slowProgram)) // if this fails, so does the write
	_, err = fmt.Fprintf(w, "data: %s\n\n", data)
	return errors.Join(err, stream.Flush(), stream.SetWriteDeadline(time.Time{}))
}

func (s *Server) confirmTools(request api.ToolHashes) error {
	waiting, err := s.programs.Waiting()
	if err != nil {
		return err
	}
	err = s.editRegistry("confirmed "+strings.Join(request.Hashes, ", "), func(file *registry.File) error {
		return program.Confirm(file, waiting, request.Hashes, s.plainScope())
	})
	if err != nil {
		return err
	}
	for _, hash := range request.Hashes {
		if _, err := s.programs.Forget(hash); err != nil {
			return err
		}
	}
	return nil
}

var errNoTool = api.NotFound("there is no such tool; `albert tools list` shows them")

func (s *Server) removeTool(ref api.Ref) error {
	if err := s.Dispatcher.Audit.Commit(audit.Entry{Kind: "tool", Summary: "the owner asked to remove or drop a tool"}, ref); err != nil {
		return err
	}
	waited, err := s.programs.Forget(ref.ID)
	if err != nil {
		return err
	}
	err = s.editRegistry("removed "+ref.ID, func(file *registry.File) error {
		if !program.Remove(file, ref.ID) {
			return errNoTool
		}
		return nil
	})
	if waited && errors.Is(err, errNoTool) {
		return nil
	}
	return err
}

// undoTools records the intent first and the outcome after. The agent hears of it at its next step.
func (s *Server) undoTools(ctx context.Context, turn api.Ref) ([]api.UndoneCall, error) {
	if err := s.Dispatcher.Audit.Commit(audit.Entry{Kind: "undo", Summary: "the owner asked programs for it"}, turn); err != nil {
		return nil, err
	}
	calls, err := s.programs.Undo(ctx, turn.ID)
	for i := range calls {
		call := &calls[i]
		if call.Problem = s.Dispatcher.Scrub(call.Problem); call.Problem != "" {
			err = errors.Join(err, s.record("undo", call.Tool+" was not undone", call))
			continue
		}
		news := conversation.News{Text: fmt.Sprintf("The owner undid your call %s %s.", call.Tool, call.Summary)}
		err = errors.Join(err, s.record("undo", call.Tool+" was undone", call), s.Agent.Conversations.Tell(call.Conversation, news))
	}
	return calls, err
}
