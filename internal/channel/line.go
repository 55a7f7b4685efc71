package channel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/edge"
	"albert/internal/gate"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = time.Minute
)

// Options are the parts of a Line.
type Options struct {
	Name    gate.Channel
	Channel Channel
	// Listen, if set, is the address at which webhooks arrive.
	Listen string
	// Window, if set, is how long after the owner's last message the messenger delivers.
	Window    time.Duration
	Courier   *Courier
	Agent     *agent.Agent
	Undo      func(context.Context, api.Ref) (api.Change, error)
	Reminders Reminders
	Warn      func(error)
}

// Line is a channel at work.
type Line struct {
	Options
	// arrived and urged wake the readers of the inbox's two lanes.
	arrived, urged bell
	// starting is held while a message becomes a turn, and while /stop prevents that.
	starting sync.Mutex
	// delivered is the outbox position of the last message sent. Only the sender uses it.
	delivered int64

	mu sync.Mutex
	// problems holds what is going wrong with each activity.
	problems map[string]string
}

// Start takes up the stored messages and listens for more, until stop is called.
func Start(options Options) (line *Line, stop func()) {
	l := &Line{Options: options, arrived: newBell(), urged: newBell(), problems: map[string]string{}}
	ctx, cancel := context.WithCancel(context.Background())
	var work sync.WaitGroup
	work.Go(func() { l.repeat(ctx, "receiving", nil, l.poll) })
	work.Go(func() { l.repeat(ctx, "answering", l.arrived, l.answerNext) })
	work.Go(func() { l.repeat(ctx, "buttons", l.urged, l.obeyNext) })
	work.Go(func() { l.repeat(ctx, "sending", l.Courier.posted[l.Name], l.sendNext) })
	if l.Listen != "" {
		work.Go(func() { l.repeat(ctx, webhooks, nil, l.takeWebhooks) })
	}
	return l, func() {
		cancel()
		work.Wait()
	}
}

// repeat runs step while it has more to do and whenever the bell rings, and
// tries again after a failure with ever longer pauses.
func (l *Line) repeat(ctx context.Context, activity string, wake bell, step func(context.Context) (more bool, err error)) {
	for pause := firstPause; ctx.Err() == nil; {
		began := time.Now()
		more, err := step(ctx)
		if ctx.Err() != nil {
			return
		}
		l.note(activity, err)
		if err == nil || time.Since(began) > 2*requestPatience {
			pause = firstPause
		}
		switch {
		case errors.Is(err, errWindowClosed), err == nil && !more:
			select {
			case <-wake:
			case <-ctx.Done():
			}
		case err != nil:
			if pause == longestPause {
				l.alert(activity+time.Now().Format(time.DateOnly), fmt.Sprintf("%s keeps failing: %v", activity, err))
			}
			wait := pause
			if refused, ok := errors.AsType[*Refusal](err); ok {
				wait = max(wait, refused.Wait)
			}
			Pause(ctx, wait)
			pause = min(2*pause, longestPause)
		}
	}
}

// Pause waits that long, or until ctx ends.
func Pause(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}

// note keeps an activity's problem for the listing, and logs a new one.
func (l *Line) note(activity string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		delete(l.problems, activity)
		return
	}
	if _, known := l.problems[activity]; !known {
		l.Warn(fmt.Errorf("%s, %s: %w", l.Name, activity, err))
	}
	l.problems[activity] = activity + ": " + err.Error()
}

// Problem says what is going wrong now, if anything.
func (l *Line) Problem() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(slices.Sorted(maps.Values(l.problems)), "; ")
}

func (l *Line) alert(subject, text string) {
	if _, err := l.Courier.alerts.Raise(alertKind, string(l.Name)+":"+subject, "", fmt.Sprintf("On %s, %s", l.Name, text)); err != nil {
		l.Warn(err)
	}
}

func (l *Line) poll(ctx context.Context) (bool, error) { return l.Channel.Poll(ctx, l.keep) }

const webhooks = "webhooks"

func (l *Line) takeWebhooks(ctx context.Context) (bool, error) {
	return true, edge.Serve(ctx, l.Listen, func() { l.note(webhooks, nil) }, l.webhook)
}

// webhook acknowledges a request only once its messages are stored.
func (l *Line) webhook(request edge.Request) (status int, body string) {
	messages, answer, err := l.Channel.Webhook(request)
	if errors.Is(err, ErrForged) {
		return http.StatusForbidden, ""
	}
	if err == nil {
		err = l.keep(messages)
	}
	if l.note(webhooks, err); err != nil {
		return http.StatusServiceUnavailable, ""
	}
	return http.StatusOK, answer
}
