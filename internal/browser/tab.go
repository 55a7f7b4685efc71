package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"albert/internal/sandbox"
)

const (
	tick = 25 * time.Millisecond
	// quietTime without a request means that a page is ready.
	quietTime = 300 * time.Millisecond
	// busyTime is how long a page that never falls quiet is given.
	busyTime = 8 * time.Second

	maxPages   = 50
	maxPending = 5000
)

var (
	// ErrDownload is for a URL that is no page.
	ErrDownload = errors.New("it is a download, not a page")
	errNoLoad   = errors.New("the page did not load; it may be empty or redirect in a circle")
	errLoops    = fmt.Errorf("the page keeps loading other pages, more than %d", maxPages)
	errCrashed  = errors.New("the page crashed the browser, perhaps by using too much memory")
	errFlood    = errors.New("the page makes too many requests")
)

// Tab is the one tab of a browser. It serves one goroutine.
type Tab struct {
	pipe
	close func()

	frame string // the top one
	pages int
	// status is that of the top frame's last reply.
	status int
	// pending holds the open requests, and whether each is worth any wait.
	pending    map[string]bool
	loading    bool
	lastActive time.Time
}

// Open starts the program in box, where it runs until Close or the end of ctx.
func Open(ctx context.Context, box sandbox.Sandbox, program string, proxy Proxy) (*Tab, error) {
	life, end := context.WithCancelCause(ctx)
	stdin, commands := io.Pipe()
	replies, stdout := io.Pipe()
	gone := make(chan struct{})
	t := &Tab{pending: map[string]bool{}, close: func() { end(errEnded); <-gone }}
	t.pipe = pipe{life: life, commands: commands, messages: make(chan message), onEvent: t.note}
	context.AfterFunc(life, func() { _, _ = stdin.Close(), replies.Close() })
	go func() { end(t.receive(replies)) }()
	go func() {
		defer close(gone)
		exit, err := box.Execute(life, sandbox.Command{Argv: commandLine(program, proxy), Stdin: stdin, Stdout: stdout})
		if err == nil {
			err = fmt.Errorf("%w, with status %d", errEnded, exit.Code)
		}
		end(err)
	}()
	if err := t.attach(ctx, proxy); err != nil {
		t.Close()
		return nil, fmt.Errorf("the browser did not start: %w", err)
	}
	return t, nil
}

// Close returns once the browser is gone.
func (t *Tab) Close() { t.close() }

// attach opens the tab in a context that alone knows the proxy, so that
// Chromium's own services have no network.
func (t *Tab) attach(ctx context.Context, proxy Proxy) error {
	var made struct{ BrowserContextID, TargetID, SessionID string }
	if err := t.call(ctx, "Target.createBrowserContext", object{"proxyServer": proxy.URL, "proxyBypassList": "<-loopback>"}, &made); err != nil {
		return err
	}
	if err := t.call(ctx, "Browser.setDownloadBehavior", object{"behavior": "deny", "browserContextId": made.BrowserContextID}, nil); err != nil {
		return err
	}
	target := object{"url": "about:blank", "browserContextId": made.BrowserContextID, "width": 1280, "height": 1024, "newWindow": true}
	if err := t.call(ctx, "Target.createTarget", target, &made); err != nil {
		return err
	}
	if err := t.call(ctx, "Target.attachToTarget", object{"targetId": made.TargetID, "flatten": true}, &made); err != nil {
		return err
	}
	t.session, t.frame = made.SessionID, made.TargetID
	if err := t.call(ctx, "Page.enable", nil, nil); err != nil {
		return err
	}
	return t.call(ctx, "Network.enable", object{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}, nil)
}

// Visit loads a URL and waits until the page is ready.
func (t *Tab) Visit(ctx context.Context, url string) error {
	var outcome struct {
		ErrorText  string
		IsDownload bool
	}
	switch err := t.call(ctx, "Page.navigate", object{"url": url}, &outcome); {
	case err != nil:
		return err
	case outcome.IsDownload:
		return ErrDownload
	case outcome.ErrorText != "" && t.status < 400:
		return errNoLoad
	}
	return t.Settle(ctx)
}

// Settle waits until the page falls quiet. It gives up on requests that only
// read, but not on a new page or a submission.
func (t *Tab) Settle(ctx context.Context) error {
	began := time.Now()
	t.lastActive = began
	for {
		if err := t.pause(ctx, tick); err != nil {
			return err
		}
		quiet := !t.loading && len(t.pending) == 0 && time.Since(t.lastActive) > quietTime
		if quiet || time.Since(began) > busyTime && !t.awaitsReply() {
			return nil
		}
	}
}

func (t *Tab) awaitsReply() bool {
	for _, essential := range t.pending {
		if essential {
			return true
		}
	}
	return false
}

// event holds the fields of all the events that matter.
type event struct {
	RequestID, LoaderID, FrameID, Type string
	Request                            struct{ Method string }
	Response                           struct{ Status int }
	Frame                              struct{ ID string }
}

func (t *Tab) note(m message) error {
	var e event
	if json.Unmarshal(m.Params, &e) != nil || len(e.RequestID) > 100 {
		return nil
	}
	top := e.FrameID == t.frame
	switch m.Method {
	case "Inspector.targetCrashed":
		return errCrashed
	case "Page.javascriptDialogOpening":
		return t.send("Page.handleJavaScriptDialog", object{"accept": e.Type != "prompt"})
	case "Page.frameStartedLoading", "Page.frameStoppedLoading":
		if top {
			t.loading = m.Method == "Page.frameStartedLoading"
		}
	case "Page.frameNavigated":
		if e.Frame.ID == t.frame {
			clear(t.pending) // the old page's requests end unannounced
			if t.pages++; t.pages > maxPages {
				return errLoops
			}
		}
	case "Network.requestWillBeSent":
		if e.LoaderID == "" {
			break // a worker's script, whose end only the worker hears of
		}
		if t.pending[e.RequestID] = top && e.Type == "Document" || e.Request.Method != "GET"; len(t.pending) > maxPending {
			return errFlood
		}
	case "Network.responseReceived":
		if top && e.Type == "Document" {
			t.status = e.Response.Status
		} else {
			delete(t.pending, e.RequestID) // a body that no script reads never finishes
		}
	case "Network.dataReceived":
	case "Network.loadingFinished", "Network.loadingFailed":
		delete(t.pending, e.RequestID)
	default:
		return nil
	}
	t.lastActive = time.Now()
	return nil
}
