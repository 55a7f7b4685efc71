package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"albert/api"
	"albert/client"
	"albert/internal/home"
)

// serve answers on one of dir's sockets with a new token, as an orchestrator
// does. The handler is told how many requests came before.
func serve(t *testing.T, dir, socket, tokenFile string, handle func(earlier int, w http.ResponseWriter, r *http.Request)) (stop func()) {
	t.Helper()
	token := home.NewID()
	if err := home.WriteFile(filepath.Join(dir, tokenFile), []byte(token+"\n")); err != nil {
		t.Error(err)
	}
	listener, err := home.Listen(filepath.Join(dir, socket))
	if err != nil {
		t.Error(err)
		return func() {}
	}
	var count atomic.Int64
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handle(int(count.Add(1))-1, w, r)
	})}
	go func() { _ = server.Serve(listener) }()
	stop = func() { _ = server.Close() }
	t.Cleanup(stop)
	return stop
}

func serveAdmin(t *testing.T, dir string, handle func(int, http.ResponseWriter, *http.Request)) (stop func()) {
	t.Helper()
	return serve(t, dir, home.AdminSocket, home.AdminToken, handle)
}

func echo(_ int, w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = w.Write(body)
}

func undo(t *testing.T, c *client.Client) error {
	t.Helper()
	change, err := client.Call(t.Context(), c, api.Undo, api.Ref{ID: "turn"})
	if err == nil && change.ID != "turn" {
		t.Errorf("got %+v", change)
	}
	return err
}

func TestEachClientUsesItsOwnSocketAndToken(t *testing.T) {
	dir := t.TempDir()
	serve(t, dir, home.AgentSocket, home.AgentToken, echo)
	if err := undo(t, client.Agent(dir)); err != nil {
		t.Error(err)
	}
	admin := client.Admin(dir)
	admin.Patience = 0
	if err := undo(t, admin); !errors.Is(err, client.ErrNotRunning) || admin.Listening(t.Context()) {
		t.Errorf("with no admin socket: %v", err)
	}
}

func TestWhatIsSentAgain(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			_ = json.NewEncoder(w).Encode(api.Error{Status: code, Message: "the reason"})
		}
	}
	for _, tc := range []struct {
		name     string
		first    http.HandlerFunc
		requests int64
		problem  string
	}{
		{"draining", status(503), 2, ""},
		{"token of the last start", status(401), 2, ""},
		{"cut before the body was read", hangUp, 2, ""},
		{"refused", status(409), 1, "the reason"},
		{"broken", status(500), 1, "the reason"},
		{"cut after the body was read", func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			hangUp(w, r)
		}, 1, client.ErrCut.Error()},
	} {
		t.Run(tc.name, func(t *testing.T) {
			dir := t.TempDir()
			var requests atomic.Int64
			serveAdmin(t, dir, func(earlier int, w http.ResponseWriter, r *http.Request) {
				if requests.Add(1); earlier == 0 {
					tc.first(w, r)
				} else {
					echo(earlier, w, r)
				}
			})
			err := undo(t, client.Admin(dir))
			if (err == nil) != (tc.problem == "") || !strings.Contains(fmt.Sprint(err), tc.problem) || requests.Load() != tc.requests {
				t.Errorf("after %d requests: %v", requests.Load(), err)
			}
		})
	}
}

func TestRevive(t *testing.T) {
	dir := t.TempDir()
	c := client.Admin(dir)
	c.Revive = func(context.Context) error { return os.ErrPermission }
	if err := undo(t, c); !errors.Is(err, os.ErrPermission) {
		t.Errorf("a failed start gave %v", err)
	}
	c.Revive = func(context.Context) error {
		serveAdmin(t, dir, echo)
		return nil
	}
	if err := undo(t, c); err != nil {
		t.Error(err)
	}
}

func TestOversizedRequestIsRefusedUnsent(t *testing.T) {
	request := api.TurnRequest{Text: strings.Repeat("x", api.MaxRequestBytes)}
	_, err := client.Call(t.Context(), client.Admin(t.TempDir()), api.StartTurn, request)
	if err == nil || !strings.Contains(err.Error(), "16 MB") {
		t.Errorf("got %v", err)
	}
}

func sendEvents(w http.ResponseWriter, kind api.EventType, ids ...int64) {
	for _, id := range ids {
		data, _ := json.Marshal(api.Event{ID: id, Type: kind, Text: strings.Repeat("x", 100_000)})
		_, _ = fmt.Fprintf(w, ": comment\n\ndata: %s\n\n", data)
	}
}

func watchIDs(t *testing.T, c *client.Client, each func(api.Event)) (ids []int64, err error) {
	t.Helper()
	for event, err := range client.Watch(t.Context(), c, api.Watch{Turn: "turn"}) {
		if err != nil {
			return ids, err
		}
		ids = append(ids, event.ID)
		each(event)
	}
	return ids, nil
}

func TestWatchResumesAcrossACutAndARestart(t *testing.T) {
	dir := t.TempDir()
	afters := make(chan int64, 100)
	note := func(r *http.Request) {
		var from api.Watch
		_ = json.NewDecoder(r.Body).Decode(&from)
		afters <- from.After
	}
	stop := serveAdmin(t, dir, func(earlier int, w http.ResponseWriter, r *http.Request) {
		note(r)
		if earlier == 0 {
			sendEvents(w, api.EventText, 1, 2)
			_, _ = io.WriteString(w, `data: {"id": 3, "ty`)
			return
		}
		sendEvents(w, api.EventText, 2, 3)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	ids, err := watchIDs(t, client.Admin(dir), func(event api.Event) {
		if event.ID != 3 {
			return
		}
		stop()
		time.AfterFunc(20*time.Millisecond, func() {
			serveAdmin(t, dir, func(_ int, w http.ResponseWriter, r *http.Request) {
				note(r)
				sendEvents(w, api.EventText, 4)
				sendEvents(w, api.EventDone, 5)
			})
		})
	})
	if err != nil || !slices.Equal(ids, []int64{1, 2, 3, 4, 5}) {
		t.Fatalf("got %v, %v", ids, err)
	}
	if got := []int64{<-afters, <-afters, <-afters}; !slices.Equal(got, []int64{0, 2, 3}) {
		t.Errorf("resumed after %v", got)
	}
}

func TestWatchEndsWhenTheOrchestratorStaysAway(t *testing.T) {
	dir := t.TempDir()
	stop := serveAdmin(t, dir, func(_ int, w http.ResponseWriter, _ *http.Request) { sendEvents(w, api.EventText, 1) })
	c := client.Admin(dir)
	c.Patience = 0
	ids, err := watchIDs(t, c, func(api.Event) { stop() })
	if len(ids) != 1 || !errors.Is(err, client.ErrNotRunning) {
		t.Errorf("got %v, %v", ids, err)
	}
}
