package provider

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"albert/internal/home/hometest"
)

func FuzzEventsDoNotDependOnHowAStreamIsCut(f *testing.F) {
	for _, seed := range []string{
		"\ufeff: ping\r\nevent: a\r\ndata: {\r\ndata: }\r\n\r\ndata: [DONE]", "{\"a\":1}\n{\"b\"", "error: \"x\"\n\ndata: {\"a\":", "<html>", "\xff[",
	} {
		f.Add(seed)
	}
	read := func(body io.Reader) (all []string) {
		for event, err := range events(io.NopCloser(body)) {
			all = append(all, fmt.Sprint(string(event), err))
		}
		return all
	}
	f.Fuzz(func(t *testing.T, body string) {
		if whole, cut := read(strings.NewReader(body)), read(iotest.OneByteReader(strings.NewReader(body))); !slices.Equal(whole, cut) {
			t.Errorf("whole it gives %q, and byte by byte %q", whole, cut)
		}
		quoted := string(hometest.Value(json.Marshal(body)))
		want := []string{fmt.Sprint(quoted, nil)}
		if got := read(strings.NewReader("data: " + quoted + "\n\ndata: " + quoted[:len(quoted)-1])); !slices.Equal(got, want) {
			t.Errorf("one event and a part of another gave %q", got)
		}
	})
}

func FuzzARejectionKeepsToItsBounds(f *testing.F) {
	f.Add(`[{"error":{"code":429,"message":"slow","metadata":{"raw":"x"}}}]`, "1.5")
	f.Add(`{"status":1e9,"detail":[{"msg":"a"}]}`, "Mon, 02 Jan 2006 15:04:05 GMT")
	f.Fuzz(func(t *testing.T, body, after string) {
		r := parseRejection([]byte(body))
		wait, _ := retryAfter(http.Header{"Retry-After": {after}}, time.Now())
		if r.status != 0 && (r.status < 400 || r.status > 599) || utf8.RuneCountInString(r.message+r.codes) > len(body) || wait < 0 {
			t.Errorf("got %#v and %v", *r, wait)
		}
	})
}
