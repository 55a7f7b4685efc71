package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAnOutboxItemReadsBackAsItWasWrittenOrEdited(t *testing.T) {
	const original = `{"body":"Hi,\n\nto: eve@example.com\n","subject":"A subject that is longer than the body of this mail","to":["ada@example.com"]}`
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(original), &fields)
	letter := letterOf(fields)
	for saved, want := range map[string]string{
		letter: original,
		"\ufeff" + strings.ReplaceAll(letter, "\n", "\r\n"): original,
		"subject: Re: plain words\n\nBye":                   `{"body":"Bye","subject":"Re: plain words"}`,
		"to: a@example.com, b@example.com,\ncc:\n\nBye":     `{"body":"Bye","cc":[],"to":["a@example.com","b@example.com"]}`,
		"Hi, I removed the blank line":                      "line 1 is not",
	} {
		got, err := argumentsOf([]byte(saved), fields)
		if string(got) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %s, %v", saved, got, err)
		}
	}
}
