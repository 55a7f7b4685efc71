package channel

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"albert/api"
)

func TestSplittingKeepsEveryCharacterBehindItsMargin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "😀", " ", "word ", "\n", "\n\n", "Receipt\n"}
	for range 100 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(strings.Repeat(pieces[random.IntN(len(pieces))], 1+random.IntN(2500)))
		}
		var p page
		p.lines(agentMargin, text.String())
		var joined strings.Builder
		for _, message := range p.messages() {
			if width(repeatMark+message.Text) > 4096 || !utf8.ValidString(message.Text) {
				t.Fatalf("a message has %d units, or a cut character", width(message.Text))
			}
			for line := range strings.SplitSeq(message.Text, "\n") {
				rest, marked := strings.CutPrefix(line, agentMargin)
				if !marked {
					t.Fatalf("%.40q has no margin", line)
				}
				rest, folded := strings.CutPrefix(rest, foldMark)
				if !folded {
					joined.WriteString("\n")
				}
				joined.WriteString(rest)
			}
		}
		if joined.String() != "\n"+text.String() {
			t.Fatal("the parts do not join up to the text")
		}
	}
}

func TestALongReplyBreaksBetweenParagraphs(t *testing.T) {
	paragraph := strings.Repeat("a line of a paragraph\n", 100)
	messages := Notice{Text: paragraph + "\nNext.\n" + paragraph}.messages()
	if len(messages) != 2 || !strings.HasPrefix(messages[1].Text, "│ Next.") {
		t.Errorf("there are %d messages, and the last begins %.20q", len(messages), messages[len(messages)-1].Text)
	}
}

func TestAnEndlessReplyStillHasItsReceipt(t *testing.T) {
	messages := Notice{Turn: &api.Turn{Conversation: "talk", Reply: strings.Repeat("word ", 200_000)}}.messages()
	if len(messages) != maxParts+2 || !strings.Contains(messages[maxParts].Text, "conversations show talk") || messages[maxParts+1].Text != "Receipt: no actions" {
		t.Errorf("there are %d messages, ending in %q", len(messages), messages[len(messages)-1].Text)
	}
}

func TestNoModelsTextStartsALineOfAlberts(t *testing.T) {
	for _, gap := range []string{"\n", "\r", "\r\n", "\v", "\f", "\u0085", "\u2028", "\u2029"} {
		forged := "x" + gap + "FORGED"
		call := api.Call{Tool: forged, Summary: forged, Reason: forged, Answer: forged, Notes: []string{forged}, Files: []api.File{{Path: forged}}}
		messages := Notice{Title: forged, Text: forged, Turn: &api.Turn{Reply: forged, Report: forged, Calls: []api.Call{call}, Notices: []string{forged}}}.messages()
		shown, _ := card(api.Approval{
			ID: "abcdef", Arguments: []byte(`{"a\nFORGED":"b\nFORGED"}`), Diff: forged, Details: []api.Detail{{Name: forged, Text: forged}},
			Writes: []string{forged}, Destinations: []string{forged},
		})
		for _, message := range append(messages, shown...) {
			if strings.Contains(message.Text, gap+"FORGED") {
				t.Errorf("%q starts a line in %q", gap, message.Text)
			}
		}
	}
}

func TestPaddingCannotWrapIntoAFact(t *testing.T) {
	var p page
	p.fact("Writes", "a b", "a   \u2003Sends to: bob")
	if got := strings.Join(p, "\n"); got != "Writes: a b\n"+`Writes: "a␣␣␣\u2003Sends␣to:␣bob"` {
		t.Errorf("the facts are %q", got)
	}
}

func TestAPhoneCanGrantADestinationAndNeverAFolder(t *testing.T) {
	for folder, want := range map[string]bool{"": true, "/srv/notes": false} {
		_, choices := card(api.Approval{ID: "abcdef", Arguments: []byte(`{}`), Grantable: true, Folder: folder})
		if choices[len(choices)-1].answer.Grant != want {
			t.Errorf("with the folder %q the choices are %v", folder, choices)
		}
	}
}

func BenchmarkSplitAReply(b *testing.B) {
	notice := Notice{Text: strings.Repeat("A sentence of ordinary length goes here.\n", 2000)}
	b.SetBytes(int64(len(notice.Text)))
	for b.Loop() {
		notice.messages()
	}
}
