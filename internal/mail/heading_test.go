package mail

import (
	"fmt"
	"strings"
	"testing"
)

func TestASenderCannotWriteALetterInTheHeading(t *testing.T) {
	var crowd, team []Person
	for i := range maxPeople {
		crowd = append(crowd, Person{strings.Repeat("n", maxName), strings.Repeat("a", 60) + "@" + strings.Repeat("words.", 30) + "test"})
		team = append(team, Person{"A colleague's long name", fmt.Sprintf("colleague%d@example.com", i)})
	}
	heading := func(h Header) string { return Message{Summary: Summary{Header: h}}.Heading() }
	if got := heading(Header{From: crowd, ReplyTo: crowd, To: crowd, Cc: crowd}); len(got) > 3000 || !strings.Contains(got, "and 18 more") {
		t.Errorf("the heading has %d bytes: %.700s", len(got), got)
	}
	if got := heading(Header{From: team[:1], Cc: team}); !strings.Contains(got, "colleague19@example.com\n") || !strings.Contains(got, "long name") {
		t.Errorf("an honest heading lost someone: %s", got)
	}
}
