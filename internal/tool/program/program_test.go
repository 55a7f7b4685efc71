package program

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/home/hometest"
	"albert/internal/registry"
	"albert/internal/store/storetest"
	"albert/internal/tool"
)

func offer(app string, tools int) api.ToolOffer {
	offer := api.ToolOffer{App: app}
	for i := range tools {
		offer.Tools = append(offer.Tools, api.ToolDefinition{Name: fmt.Sprint("t", i), Description: "A tool.", Schema: json.RawMessage(`{"type":"object"}`)})
	}
	return offer
}

// confirmedHub has one confirmed tool, which belongs to the program "mine".
func confirmedHub(t *testing.T) *Hub {
	t.Helper()
	tools, err := check("mine", offer("app", 1))
	hometest.Must(t, err)
	hub := NewHub(storetest.Open(t), tools)
	hub.grace = 0
	return hub
}

func connect(t *testing.T, hub *Hub, program string) *Link {
	t.Helper()
	link, err := hub.Connect(program, offer("app", 1))
	hometest.Must(t, err)
	return link
}

func begin(ctx context.Context, hub *Hub) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := hub.call(ctx, hub.confirmed[0], json.RawMessage("{}"))
		ended <- err
	}()
	return ended
}

func wantStatus(t *testing.T, err error, status int, cause string) {
	t.Helper()
	if refusal, ok := errors.AsType[*api.Error](err); !ok || refusal.Status != status || !strings.Contains(refusal.Message, cause) {
		t.Errorf("got %v, want %d with %q", err, status, cause)
	}
}

func TestOnlyTheProgramThatGotACallAnswersItAndOnlyOnce(t *testing.T) {
	hub := confirmedHub(t)
	connect(t, hub, "namesake")
	link := connect(t, hub, "mine")
	ended := begin(t.Context(), hub)
	result := api.ToolResult{ID: (<-link.Events()).ID}

	wantStatus(t, hub.Answer("namesake", result), 404, "no call")
	wantStatus(t, hub.Answer("mine", api.ToolResult{ID: result.ID, Text: strings.Repeat("x", maxResultBytes+1)}), 413, "1 MB")
	hometest.Must(t, hub.Answer("mine", result))
	wantStatus(t, hub.Answer("mine", result), 404, "no call")
	link.Close()
	hometest.Must(t, <-ended)
}

func TestAnOutcomeIsUnknownOnlyAfterDelivery(t *testing.T) {
	hub := confirmedHub(t)
	wantFailure := func(ended <-chan error, unknown bool, cause string) {
		t.Helper()
		if err := <-ended; err == nil || errors.Is(err, tool.ErrUnknown) != unknown || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	connect(t, hub, "namesake")
	wantFailure(begin(t.Context(), hub), false, "not connected")

	link := connect(t, hub, "mine")
	ctx, stop := context.WithCancel(t.Context())
	ended := begin(ctx, hub)
	call := <-link.Events()
	stop()
	wantFailure(ended, true, "no result")
	if event := <-link.Events(); event.Type != api.ToolCancelled || event.ID != call.ID {
		t.Errorf("after the stop the program got %+v", event)
	}
	wantFailure(begin(ctx, hub), false, "did not take")

	ended = begin(t.Context(), hub)
	<-link.Events()
	link.Close()
	wantFailure(ended, true, "disconnected")
}

func TestOffersAreBounded(t *testing.T) {
	hub := confirmedHub(t)
	_, err := hub.Connect("", offer("app", 1))
	wantStatus(t, err, 400, api.ProgramHeader)
	_, err = hub.Connect("mine", offer("app", maxToolsPerApp+1))
	wantStatus(t, err, 400, "the limit is 50")
	_, err = hub.Connect("mine", api.ToolOffer{App: "app", Tools: append(offer("", 1).Tools, offer("", 1).Tools...)})
	wantStatus(t, err, 400, "twice")
	for i := range maxWaiting / maxToolsPerApp {
		_, err = hub.Connect("mine", offer(fmt.Sprint("app", i), maxToolsPerApp))
		hometest.Must(t, err)
	}
	_, err = hub.Connect("mine", offer("more", 1))
	wantStatus(t, err, 409, "albert tools remove")
	connect(t, hub, "mine") // a confirmed program is not crowded out

	if found, err := hub.Forget("app0__t0"); !found || err != nil {
		t.Fatalf("Forget gave %v, %v", found, err)
	}
	_, err = hub.Connect("mine", offer("more", 1))
	hometest.Must(t, err)
}

func TestOnlyAnExactHashIsConfirmed(t *testing.T) {
	hub := NewHub(storetest.Open(t), nil)
	connect(t, hub, "one")
	connect(t, hub, "two")
	waiting, err := hub.Waiting()
	hometest.Must(t, err)
	confirm := func(hashes ...string) error { return Confirm(&registry.File{}, waiting, hashes, tool.Scope{}) }
	hometest.Must(t, confirm(waiting[0].Hash))
	wantStatus(t, confirm(waiting[0].Hash[:32]), 404, "no waiting tool")
	wantStatus(t, confirm(waiting[0].Name), 404, "no waiting tool")
	wantStatus(t, confirm(waiting[0].Hash, waiting[1].Hash), 409, "two of these")
}
