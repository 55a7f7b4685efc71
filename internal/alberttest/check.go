package alberttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/model/modeltest"
)

// Use is a reply with one call, whose arguments are given as names and values.
func Use(tool string, pairs ...any) modeltest.Reply {
	arguments := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		arguments[pair[0].(string)] = pair[1]
	}
	return modeltest.Use(tool, arguments)
}

// Shell is a reply that runs a command.
func Shell(command string) modeltest.Reply { return Use("shell", "command", command) }

// Together makes one step of several replies' calls.
func Together(replies ...modeltest.Reply) (step modeltest.Reply) {
	for _, reply := range replies {
		step.Calls = append(step.Calls, reply.Calls...)
	}
	return step
}

// WantOutcomes ends the test unless the receipt has those outcomes, given as words.
func WantOutcomes(t testing.TB, turn api.Turn, want string) {
	t.Helper()
	var got []string
	receipt := turn.Error
	for _, call := range turn.Calls {
		got = append(got, string(call.Outcome))
		receipt += fmt.Sprintf("\n%s %s %q: %s %s", call.Outcome, call.Tool, call.Summary, call.Reason, call.Notes)
	}
	if !slices.Equal(got, strings.Fields(want)) {
		t.Fatalf("the outcomes are %v, want [%s]: %s", got, want, receipt)
	}
}

// Want fails the test unless two values are equal.
func Want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

// WantIn fails the test unless the text holds every part.
func WantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, tail(text))
		}
	}
}

// WantNotIn fails the test if the text holds any part.
func WantNotIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("%q should not be in:\n%s", part, tail(text[:at+len(part)]))
		}
	}
}

func tail(text string) string { return text[max(len(text)-3000, 0):] }
