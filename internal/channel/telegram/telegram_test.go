package telegram

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"albert/internal/channel"
	"albert/internal/secret"
)

func newBot(t *testing.T, serve http.HandlerFunc) *Bot {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	return &Bot{announced: true, Remote: channel.NewRemote(server.URL, func() (secret.Value, error) { return secret.New("1:decoy-token"), nil })}
}

func TestAnUpdateIsConfirmedOnlyOnceItIsKept(t *testing.T) {
	var offsets []int64
	bot := newBot(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Offset int64 }
		_ = json.NewDecoder(r.Body).Decode(&request)
		updates := `{"update_id":7}`
		if offsets = append(offsets, request.Offset); len(offsets) > 2 {
			updates = ""
		}
		_, _ = fmt.Fprintf(w, `{"ok":true,"result":[%s]}`, updates)
	})
	for _, outcome := range []error{errors.New("the disk is full"), nil, nil, nil} {
		if _, err := bot.Poll(t.Context(), func([]channel.Incoming) error { return outcome }); !errors.Is(err, outcome) {
			t.Fatalf("the poll gave %v, want %v", err, outcome)
		}
	}
	if want := []int64{0, 0, 8, 0}; !slices.Equal(offsets, want) {
		t.Errorf("the offsets are %v, want %v", offsets, want)
	}
}

func TestRetryAfterIsPassedOn(t *testing.T) {
	bot := newBot(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"description":"Too Many Requests","parameters":{"retry_after":17}}`, http.StatusTooManyRequests)
	})
	err := bot.Send(t.Context(), "1", channel.Outgoing{Text: "Hello."})
	if refused, ok := errors.AsType[*channel.Refusal](err); !ok || refused.Final || refused.Wait != 17*time.Second {
		t.Errorf("the error is %#v", err)
	}
}

func TestQuotationsAndCodeGetTheirMarksBack(t *testing.T) {
	for want, entities := range map[string][]entity{
		"😀 a\nb c":               {{"bold", 3, 3}},
		"😀 a\nb `c`":             {{"bold", 0, 8}, {"code", 7, 1}},
		"😀 \n```\na\nb\n```\n c": {{"pre", 3, 3}},
		"😀 \n> a\n> b\n c":       {{"code", 3, 3}, {"expandable_blockquote", 3, 3}, {"code", 5, 1}},
	} {
		if got := withMarkup("😀 a\nb c", entities); got != want {
			t.Errorf("%v gave %q, want %q", entities, got, want)
		}
	}
}

func FuzzUpdate(f *testing.F) {
	f.Add(`{"message":{"from":{"id":1},"chat":{"id":1,"type":"private"},"text":"😀 a","entities":[{"type":"blockquote","offset":1,"length":9223372036854775807},{"type":"blockquote","offset":-5,"length":-1}]}}`)
	f.Add(`{"message":{"from":{"id":1},"chat":{"id":1,"type":"private"},"text":"a","forward_date":1}}`)
	f.Add(`{"callback_query":{"from":{"id":1},"data":"a"}}`)
	f.Fuzz(func(t *testing.T, body string) {
		var u update
		if json.Unmarshal([]byte(body), &u) != nil {
			return
		}
		for _, in := range new(Bot).incoming(u) {
			if in.Sender == "0" || u.Message != nil && u.Message.ForwardDate != nil && in.Text != "" {
				t.Errorf("it gave %+v", in)
			}
		}
	})
}
