package browser

import (
	"context"
	_ "embed"
	"errors"
	"strings"
	"time"

	"albert/internal/visible"
)

const (
	maxFrames = 8
	// maxContent counts the characters of a page's frames together.
	maxContent = 4 << 20
	// findTime is how long a control or a text may take to appear.
	findTime = 5 * time.Second
	waitTime = 15 * time.Second
)

//go:embed page.js
var pageScript string

// A StepError says why a step was not done. The page is still there to be read.
type StepError string

func (e StepError) Error() string { return string(e) }

// problems puts the script's answers into words of our own.
var problems = map[string]StepError{
	"missing":  "the page has no such field, button or link",
	"disabled": "that control is disabled or read-only",
	"kind":     "that control does not take this action: fill is for text, select for lists, and click for the rest",
	"option":   "that list has no such option",
	"value":    "the field does not take that text; mind its length, and write a date as 2030-12-31",
	"invalid":  "the form was not sent, because a field is missing or invalid",
}

var errHuge = errors.New("the page is too large to read")

// Frames chooses, by their URLs, the frames to work in.
type Frames func(url string) bool

// Page is what the tab shows. All of it is untrusted.
type Page struct {
	URL    string
	Frames []Content
}

// Content is what one frame shows.
type Content struct {
	URL string
	// HTML holds only what is displayed.
	HTML string
	// Controls has a line for each field and button, with the name that Do takes.
	Controls string
}

type frameTree struct {
	Frame       struct{ ID, URL, UnreachableURL string }
	ChildFrames []frameTree
}

func (t *Tab) tree(ctx context.Context) (frameTree, error) {
	var got struct{ FrameTree frameTree }
	err := t.call(ctx, "Page.getFrameTree", nil, &got)
	return got.FrameTree, err
}

func (f frameTree) choose(wanted Frames) (chosen []frameTree) {
	for queue := []frameTree{f}; len(queue) > 0 && len(chosen) < maxFrames; queue = append(queue[1:], queue[0].ChildFrames...) {
		if wanted(queue[0].Frame.URL) {
			chosen = append(chosen, queue[0])
		}
	}
	return chosen
}

// Status is that of the last page's reply.
func (t *Tab) Status() int { return t.status }

// Location gives the URL of the page, or of the one that failed to load.
func (t *Tab) Location(ctx context.Context) (string, error) {
	top, err := t.tree(ctx)
	return top.location(), err
}

func (f frameTree) location() string {
	if f.Frame.UnreachableURL != "" {
		return f.Frame.UnreachableURL
	}
	return f.Frame.URL
}

// run calls the script in a world of its own, which the page's scripts cannot alter.
func run[T any](ctx context.Context, t *Tab, in frameTree, request object) (value T, err error) {
	var world struct{ ExecutionContextID int }
	if err := t.call(ctx, "Page.createIsolatedWorld", object{"frameId": in.Frame.ID, "worldName": "albert"}, &world); err != nil {
		return value, err
	}
	var got struct {
		Result           struct{ Value T }
		ExceptionDetails *struct{}
	}
	err = t.call(ctx, "Runtime.callFunctionOn", object{
		"functionDeclaration": pageScript, "executionContextId": world.ExecutionContextID,
		"arguments": []object{{"value": request}}, "returnByValue": true, "userGesture": true,
	}, &got)
	if err == nil && got.ExceptionDetails != nil {
		err = errRejected
	}
	return got.Result.Value, err
}

// Read gives the page as it is now.
func (t *Tab) Read(ctx context.Context, wanted Frames) (page Page, err error) {
	for range 3 {
		if page, err = t.read(ctx, wanted); !errors.Is(err, errRejected) {
			break
		}
		// A frame went away meanwhile.
		if err := t.Settle(ctx); err != nil {
			return Page{}, err
		}
	}
	return page, err
}

func (t *Tab) read(ctx context.Context, wanted Frames) (Page, error) {
	top, err := t.tree(ctx)
	if err != nil {
		return Page{}, err
	}
	page, room := Page{URL: top.location()}, maxContent
	for _, frame := range top.choose(wanted) {
		content, err := run[Content](ctx, t, frame, object{"action": "read", "room": room})
		if err != nil {
			return Page{}, err
		}
		if room -= len(content.HTML) + len(content.Controls); room < 0 {
			return Page{}, errHuge
		}
		content.URL = frame.Frame.URL
		page.Frames = append(page.Frames, content)
	}
	return page, nil
}

// Do fills, selects or clicks the control of that name, once.
func (t *Tab) Do(ctx context.Context, wanted Frames, action, target, text string) error {
	frame, err := t.seek(ctx, wanted, findTime, object{"action": "find", "target": target}, func(answer string) bool { return answer == "found" })
	if errors.Is(err, errAbsent) {
		return problems["missing"]
	}
	if err != nil {
		return err
	}
	answer, err := run[string](ctx, t, frame, object{"action": action, "target": target, "text": text})
	switch problem, known := problems[answer]; {
	case err != nil:
		return err
	case known:
		return problem
	case action == "fill":
		return nil
	}
	return t.Settle(ctx)
}

// WaitFor returns once the page shows a text, which the browser is never told.
func (t *Tab) WaitFor(ctx context.Context, wanted Frames, text string) error {
	fold := func(s string) string { return strings.ToLower(visible.Squeeze(s)) }
	_, err := t.seek(ctx, wanted, waitTime, object{"action": "text", "room": maxContent}, func(shown string) bool {
		return strings.Contains(fold(shown), fold(text))
	})
	return err
}

var errAbsent error = StepError("that text did not appear")

// seek asks each frame again and again, and gives the first whose answer fits.
func (t *Tab) seek(ctx context.Context, wanted Frames, patience time.Duration, request object, fits func(string) bool) (frameTree, error) {
	for began := time.Now(); time.Since(began) < patience; {
		top, err := t.tree(ctx)
		if err != nil {
			return frameTree{}, err
		}
		for _, frame := range top.choose(wanted) {
			answer, err := run[string](ctx, t, frame, request)
			if err == nil && fits(answer) {
				return frame, nil
			}
			if err != nil && !errors.Is(err, errRejected) {
				return frameTree{}, err
			}
		}
		if err := t.pause(ctx, 4*tick); err != nil {
			return frameTree{}, err
		}
	}
	return frameTree{}, errAbsent
}
