package reader

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"albert/internal/audit/audittest"
	"albert/internal/model"
	"albert/internal/tool"
)

type scripted func(model.Request) (model.Reply, error)

func (s scripted) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	return s(request)
}

func says(text string) (model.Reply, error) {
	return model.Reply{Message: model.Message{Text: text}, Stop: model.Finished}, nil
}

func newReader(t *testing.T, answer scripted) *Reader {
	scrub := func(text string) string { return strings.ReplaceAll(text, "DECOY-KEY", "[secret]") }
	return &Reader{Model: answer, ContextTokens: 4096, Audit: audittest.Open(t), Scrub: scrub}
}

func TestQuotations(t *testing.T) {
	source := "The fee is $1,250.50, and it isn’t\nrefundable. See the [full terms](https://example.com/a_(b)) for more. 返金はできません。"
	for answer, found := range map[string]bool{
		`It says "the fee is $1,250.50."`:            true,
		`“it isn't refundable”`:                      true,
		`"The fee … isn't refundable"`:               true,
		`"See the full terms for more"`:              true,
		`"https://example.com/a_(b)"`:                true,
		"「返金はできません」":                                 true,
		"> it isn't refundable":                      true,
		"Run `echo \"anything\"` on a 27\" or 32\".": true,
		`"it is refundable"`:                         false,
		`"refundable ... The fee"`:                   false,
		`"The fee is $1"`:                            false,
		`"The fee is €1,250.50"`:                     false,
		`"fund"`:                                     false,
		"„kostenlos“":                                false,
		"«gratuit»":                                  false,
		"「返金できます」":                                   false,
		"> all is free":                              false,
	} {
		want := answer
		if !found {
			want += NotFound
		}
		if got := markQuotations(answer, source); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheModelGetsOnlyTheSourceAndTheQuestion(t *testing.T) {
	var got model.Request
	r := newReader(t, func(request model.Request) (model.Reply, error) {
		got = request
		return says("It is \"free\".\x1b[2J")
	})
	answer, err := r.Answer(t.Context(), tool.Scope{Conversation: "c"}, "What price?", "Ten euros. DECOY-KEY")
	if err != nil || !strings.Contains(answer, `"free"`+NotFound) || strings.Contains(answer, "\x1b") {
		t.Errorf("got %q, %v", answer, err)
	}
	prompt := got.Messages[0].Text
	if len(got.Tools) != 0 || len(got.Messages) != 1 || !strings.Contains(prompt, "Ten euros. [secret]") || !strings.HasSuffix(prompt, "What price?") {
		t.Errorf("the request was %+v", got)
	}
	for record := range r.Audit.Since(0) {
		if record.Kind == "reader" && record.Conversation == "c" {
			return
		}
	}
	t.Error("the exchange is not in the audit log")
}

func TestALongSourceIsReadWhereItMattersAndSaysSo(t *testing.T) {
	filler := strings.Repeat("What is the thing that the manual is about? ", 3000)
	requests := 0
	r := newReader(t, func(request model.Request) (model.Reply, error) {
		if requests++; request.Tokens() > 4096 {
			t.Errorf("a request has %d tokens", request.Tokens())
		}
		if strings.Contains(request.Messages[0].Text, "lasts nine years") {
			return says("Nine years.")
		}
		return says(strings.Repeat("ü", 5000))
	})
	answer, err := r.Answer(t.Context(), tool.Scope{MaxResult: 3000}, "What is the warranty?", filler+"The warranty lasts nine years. "+filler)
	for _, want := range []string{"Only 4 of its", "[Part 1 of", "Nine years.", "cut short"} {
		if !strings.Contains(answer, want) {
			t.Errorf("%q is missing from %q, %v", want, answer, err)
		}
	}
	if requests != maxParts || len(answer) > 3000 || !utf8.ValidString(answer) {
		t.Errorf("%d requests gave %d bytes", requests, len(answer))
	}
}

func TestSplitLosesNothing(t *testing.T) {
	for _, unit := range []string{"語", "a b\n", "word ", "x\n\n"} {
		text := strings.Repeat(unit, 2000)
		parts := split(text, 1000)
		for _, part := range parts {
			if len(part) > 1000 || !utf8.ValidString(part) {
				t.Errorf("%q: a part of %d bytes", unit, len(part))
			}
		}
		if strings.Join(parts, "") != text {
			t.Errorf("%q: the parts differ from the whole", unit)
		}
	}
}

func TestPartsShrinkForASmallerModel(t *testing.T) {
	r := newReader(t, func(request model.Request) (model.Reply, error) {
		if request.Tokens() > 1500 {
			return model.Reply{}, model.ErrContextFull
		}
		return says("Read.")
	})
	if answer, err := r.Answer(t.Context(), tool.Scope{}, "", strings.Repeat("word ", 1200)); err != nil || !strings.Contains(answer, "[Part 2 of") {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestFailuresHoldNoneOfTheSource(t *testing.T) {
	for _, answer := range []scripted{
		func(r model.Request) (model.Reply, error) { return model.Reply{}, errors.New(r.Messages[0].Text) },
		func(r model.Request) (model.Reply, error) {
			return model.Reply{}, fmt.Errorf("%w: %s", model.ErrContextFull, r.Messages[0].Text)
		},
		func(r model.Request) (model.Reply, error) {
			return model.Reply{Stop: model.Refused, Message: r.Messages[0]}, nil
		},
		func(model.Request) (model.Reply, error) { return says(" ") },
	} {
		got, err := newReader(t, answer).Answer(t.Context(), tool.Scope{}, "", "RAW-TEXT")
		if err == nil || strings.Contains(got+err.Error(), "RAW-TEXT") {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
