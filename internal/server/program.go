package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"

	"albert/api"
	"albert/internal/conversation"
)

// A program on the agent socket gets the replies of its own conversations, and
// the outcomes of calls to its own tools. It learns nothing of the rules, the
// owner's alerts or any other call. Arguments reach it only with an allowed call,
// but for those that it declared as stored.

// fingerprint names the program that sent a request. Those without a key count as one.
func fingerprint(r *http.Request) string {
	key := r.Header.Get(api.ProgramHeader)
	if key == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}

func programOf(ctx context.Context) string {
	caller, _ := callerOf(ctx)
	return caller.Program
}

// eventFor gives an event as the caller may see it, if at all.
func (s *Server) eventFor(ctx context.Context, event api.Event) (_ api.Event, shown bool) {
	if isOwner(ctx) {
		return event, true
	}
	switch event.Type {
	case api.EventText:
		return event, true
	case api.EventCall:
		line, own := s.callForProgram(ctx, *event.Call)
		event.Call = &line
		return event, own
	case api.EventTurn, api.EventDone:
		turn := s.turnFor(ctx, *event.Turn)
		event.Turn = &turn
		return event, true
	default:
		return api.Event{}, false
	}
}

// turnFor gives a turn as the caller may see it. A program gets only the fields named here.
func (s *Server) turnFor(ctx context.Context, turn api.Turn) api.Turn {
	if isOwner(ctx) {
		return turn
	}
	shown := api.Turn{
		ID: turn.ID, Conversation: turn.Conversation, State: turn.State, Started: turn.Started,
		Text: turn.Text, Attachments: turn.Attachments, Reply: turn.Reply, Calls: []api.Call{}, Tokens: turn.Tokens,
	}
	for _, line := range turn.Calls {
		if line, own := s.callForProgram(ctx, line); own {
			shown.Calls = append(shown.Calls, line)
		}
	}
	if turn.Error != "" {
		shown.Error = "The turn ended early. The owner can see why with `albert chat --conversation " + turn.Conversation + "`."
	}
	return shown
}

func (s *Server) callForProgram(ctx context.Context, line api.Call) (_ api.Call, own bool) {
	return api.Call{ID: line.ID, Tool: line.Tool, Arguments: json.RawMessage("{}"), Outcome: line.Outcome, Late: line.Late},
		s.programs.Owns(programOf(ctx), line.Tool)
}

func conversationForProgram(talk conversation.Conversation) api.Conversation {
	talk.Labels = 0
	return talk.Public()
}
