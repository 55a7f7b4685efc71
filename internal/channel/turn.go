package channel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/document"
	"albert/internal/home"
	"albert/internal/visible"
)

const (
	readable = "Albert reads text, and files that are text, PDF, Word or Excel. It cannot take photos, recordings or other media here"
	// noWords stands in for the owner's text when there are only attachments.
	noWords = "(sent without a message)"
	// quoteMark stands where a quotation was, so that the words around it neither
	// join into a sentence that nobody wrote nor stop looking pasted.
	quoteMark = "> (attached)\n"
)

// answerNext sees the oldest waiting message through to its answer.
func (l *Line) answerNext(ctx context.Context) (more bool, err error) {
	next, err := l.waiting(false, 1)
	if len(next) == 0 {
		return false, err
	}
	s := next[0]
	if command, argument := s.command(); command != "" {
		return true, l.run(ctx, s, command, argument)
	}
	turn, err := l.Agent.Turn(s.turn)
	if isRefusal(err) {
		turn, err = l.begin(ctx, s)
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case isRefusal(err):
		return true, l.finish(s, remark("The agent did not get that message: "+err.Error()))
	case err != nil:
		return false, err
	}
	return true, l.follow(ctx, s, turn)
}

// isRefusal tells an answer for the owner from a failure that may pass.
func isRefusal(err error) bool {
	_, known := errors.AsType[*api.Error](err)
	return known && !errors.Is(err, api.ErrRestarting)
}

func (l *Line) begin(ctx context.Context, s stored) (api.Turn, error) {
	request := s.request()
	if s.File != nil {
		attachment, err := l.read(ctx, *s.File)
		if err != nil {
			return api.Turn{}, api.Invalid("its file could not be read: %v", err)
		}
		request.Attachments = append(request.Attachments, attachment)
	}
	l.starting.Lock()
	defer l.starting.Unlock()
	if waits, err := s.waits(l.Courier.db); !waits {
		return api.Turn{}, cmp.Or(err, api.Conflict("it was dropped"))
	}
	p, err := pairingOf(l.Courier.db, l.Name)
	if err != nil {
		return api.Turn{}, err
	}
	if _, err := l.Agent.Conversations.Get(p.conversation); isRefusal(err) {
		p.conversation = "" // the owner has deleted it
	}
	request.Conversation = p.conversation
	if p.briefing != "" {
		request.Attachments = append(request.Attachments, api.Attachment{Name: "the reply of a job, or about a mail, that the owner was last sent", Text: p.briefing})
		// It is offered once, so that one which does not fit cannot refuse every message.
		if _, err := l.Courier.db.Exec(`UPDATE channel_pairings SET briefing = '' WHERE channel = ? AND briefing = ?`, string(l.Name), p.briefing); err != nil {
			return api.Turn{}, err
		}
	}
	turn, err := l.Agent.StartFrom(agent.Origin{Channel: l.Name, Turn: s.turn}, request)
	if isRefusal(err) && p.conversation != "" {
		err = fmt.Errorf("%w. /new starts a new conversation", err)
	}
	return turn, err
}

// request keeps what the owner typed apart from all else, quoted lines included.
func (m Incoming) request() api.TurnRequest {
	var typed, quoted strings.Builder
	for line := range strings.Lines(m.Text) {
		rest, isQuoted := strings.CutPrefix(line, "> ")
		if !isQuoted {
			typed.WriteString(line)
			continue
		}
		if quoted.WriteString(rest); !strings.HasSuffix(typed.String(), quoteMark) {
			typed.WriteString(quoteMark)
		}
	}
	request := api.TurnRequest{Text: cmp.Or(strings.TrimSpace(typed.String()), noWords), Wait: true}
	for _, foreign := range append([]Foreign{{Name: "quoted text", Text: quoted.String()}}, m.Foreign...) {
		if foreign.Text != "" {
			request.Attachments = append(request.Attachments, api.Attachment(foreign))
		}
	}
	return request
}

func (l *Line) read(ctx context.Context, file File) (api.Attachment, error) {
	if file.Bytes > MaxFileBytes {
		return api.Attachment{}, ErrTooLarge
	}
	data, err := l.Channel.Download(ctx, file)
	if err != nil {
		return api.Attachment{}, fmt.Errorf("%w. Send it again", err)
	}
	name := visible.Line(visible.Clip(cmp.Or(file.Name, "file"), 200))
	text, err := document.Text(ctx, name, data)
	if errors.Is(err, document.ErrFormat) {
		if text, err = home.Text(data); err != nil {
			err = errors.New("it is of another kind. " + readable)
		}
	}
	return api.Attachment{Name: name, Text: text}, err
}

// follow puts a turn's cards to the owner, and then posts its reply. A turn that
// is cut short by a restart is followed again after it.
func (l *Line) follow(ctx context.Context, s stored, turn api.Turn) error {
	if _, err := l.Courier.db.Exec(`UPDATE channel_pairings SET conversation = ? WHERE channel = ?`, turn.Conversation, string(l.Name)); err != nil {
		return err
	}
	return l.Agent.Watch(ctx, turn.ID, 0, func(events []api.Event) (err error) {
		for _, event := range events {
			switch event.Type {
			case api.EventApproval:
				err = errors.Join(err, l.ask(*event.Approval))
			case api.EventDone:
				err = errors.Join(err, l.finish(s, Notice{Turn: event.Turn}.messages()))
			default:
			}
		}
		return err
	})
}
