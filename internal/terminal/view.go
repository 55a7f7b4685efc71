package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/visible"
)

// View draws one turn as it happens. Finished Markdown blocks are printed for
// good; the block in progress and the latest calls are a draft below them,
// which the receipt replaces.
type View struct {
	screen  *Screen
	began   time.Time
	reply   strings.Builder
	printed int  // bytes of the reply that are on the screen for good
	ended   int  // bytes of the reply that came before the latest call
	spoke   bool // some of the reply was printed
	calls   []api.Call
	notice  string
	status  string
	judging bool
	dirty   bool
	tick    int
}

// FrameInterval is how often [View.Draw] should be called.
const FrameInterval = 40 * time.Millisecond

const (
	latestCalls = 5
	spinner     = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
)

// NewView starts the view of a turn.
func NewView(screen *Screen) *View {
	return &View{screen: screen, began: time.Now(), status: "Ctrl-C stops", dirty: true}
}

// Apply takes in an event. It draws nothing.
func (v *View) Apply(event api.Event) {
	v.dirty, v.judging = true, event.Type == api.EventJudging
	switch {
	case event.Type == api.EventText:
		v.reply.WriteString(event.Text)
	case event.Type == api.EventNotice:
		v.notice = event.Text
	case event.Call != nil:
		v.track(*event.Call)
	case event.Turn != nil:
		v.catchUp(event.Turn.Reply)
		v.calls = slices.Clone(event.Turn.Calls)
	}
}

func (v *View) track(call api.Call) {
	if at := slices.IndexFunc(v.calls, func(c api.Call) bool { return c.ID == call.ID }); at >= 0 {
		v.calls[at] = call
		return
	}
	v.calls, v.ended = append(v.calls, call), v.reply.Len()
}

// catchUp replaces the reply. What is printed cannot be taken back, so
// printing goes on from the line where the two first differ.
func (v *View) catchUp(reply string) {
	old, same := v.reply.String()[:v.printed], 0
	for same < min(len(old), len(reply)) && old[same] == reply[same] {
		same++
	}
	if same < len(old) && same < len(reply) {
		same = strings.LastIndexByte(reply[:same], '\n') + 1
	}
	v.reply.Reset()
	v.reply.WriteString(reply)
	v.printed, v.ended = same, min(v.ended, len(reply))
}

// Stopping shows that the owner asked to stop the turn.
func (v *View) Stopping() { v.status, v.dirty = "stopping; Ctrl-C again leaves it", true }

// Draw brings the screen up to date.
func (v *View) Draw() {
	tick := int(time.Since(v.began) / (3 * FrameInterval))
	if !v.dirty && tick == v.tick {
		return
	}
	v.dirty, v.tick = false, tick
	lines := v.settle(v.ended)
	if !v.screen.moves {
		v.screen.print(lines...)
		return
	}
	lines = append(lines, v.settle(v.printed+settled(v.reply.String()[v.printed:]))...)
	v.screen.draw(lines, slices.Concat(v.render(v.reply.Len()), v.activity()))
}

// render gives the lines of the reply from what is printed up to end.
func (v *View) render(end int) []line {
	text := v.reply.String()[v.printed:max(end, v.printed)]
	if strings.TrimSpace(text) == "" {
		return nil
	}
	lines := voice(agentMargin, text, v.screen.width())
	if v.spoke {
		lines = append(behind(agentMargin, agentMargin, []line{nil}), lines...)
	}
	return lines
}

// settle is render for lines that are about to be printed for good.
func (v *View) settle(end int) []line {
	lines := v.render(end)
	v.printed, v.spoke = max(end, v.printed), v.spoke || len(lines) > 0
	return lines
}

func (v *View) activity() []line {
	limit := v.screen.width()
	var lines []line
	for _, call := range v.calls[max(len(v.calls)-latestCalls, 0):] {
		lines = append(lines, append(line{outcomeLabel(call.Outcome)}, callSubject(call)...).clip(limit))
	}
	if v.notice != "" {
		lines = append(lines, line{yellow.of("Notice: "), plain.of(v.notice)}.clip(limit))
	}
	frames := []rune(spinner)
	status := fmt.Sprintf("%c %ds · %s · %s", frames[v.tick%len(frames)], int(time.Since(v.began).Seconds()), v.stage(), v.status)
	return append(lines, line{dim.of(status)}.clip(limit))
}

// stage says what the turn is waiting for.
func (v *View) stage() string {
	at := slices.IndexFunc(v.calls, func(c api.Call) bool { return c.Outcome == api.Running })
	switch {
	case v.judging:
		return "waiting for the judge"
	case at < 0:
		return "waiting for the model"
	}
	return "running " + visible.Clip(v.calls[at].Tool, 64)
}

// Pause prints the reply so far and removes the draft, so that something else
// can write. The next Draw resumes.
func (v *View) Pause() {
	v.screen.print(v.settle(v.reply.Len())...)
	v.dirty = true
}

// CameToNothing reports whether a turn failed before the model answered, so that its error says it all.
func CameToNothing(turn api.Turn) bool {
	return turn.State == api.TurnFailed && turn.Reply == "" && len(turn.Calls)+len(turn.Notices) == 0 && turn.Tokens == api.Tokens{}
}

// Finish prints the rest of the reply, and the receipt.
func (v *View) Finish(turn api.Turn) {
	v.catchUp(turn.Reply)
	limit, lines := v.screen.width(), v.settle(v.reply.Len())
	if CameToNothing(turn) {
		v.screen.print()
		return
	}
	if v.spoke && v.screen.moves {
		lines = append(lines, nil)
	}
	v.screen.print(slices.Concat(lines, receipt(turn, limit), footer(turn, limit))...)
}
