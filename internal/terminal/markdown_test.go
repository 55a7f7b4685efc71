package terminal

import (
	"math/rand/v2"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/visible"
)

func textOf(lines []line) string {
	var out strings.Builder
	(&Screen{out: &out}).print(lines...)
	return out.String()
}

func TestMarkdown(t *testing.T) {
	for _, tc := range []struct{ name, source, want string }{
		{"heading and emphasis", "# Title\nSome *fine* **bold** `a*b`", "Title\n\nSome fine bold a*b\n"},
		{"wrapping", "one two three four five six seven eight", "one two three four five six\nseven eight\n"},
		{"wide characters", strings.Repeat("漢", 16), strings.Repeat("漢", 15) + "\n漢\n"},
		{"lists", "3. a\n4. b\n   - c\n   - d", "3. a\n4. b\n   • c\n   • d\n"},
		{"quote", "> a\n>\n> b", "> a\n>\n> b\n"},
		{"code keeps its text", "```go\nif a {\n\t*b* &amp;\n```", "  if a {\n      *b* &amp;\n"},
		{"link", "[bank.test](http://x.test)", "bank.test (http://x.test)\n"},
		{"link that is its address", "[http://x.test](http://x.test)", "http://x.test\n"},
		{"image", "![a](http://x.test/p)", "image: a (http://x.test/p)\n"},
		{"link definition stays", "[a]\n\n[a]: http://x.test", "[a]\n\n[a]: http://x.test\n"},
		{"HTML stays text", "<!-- hi --> <b>x</b>", "<!-- hi --> <b>x</b>\n"},
		{"escape sequence", "a\x1b[2Jb", "a‹U+001B›[2Jb\n"},
		{"escape as an entity", "a&#27;b&#10;c", "a‹U+001B›b c\n"},
		{"escape in an address", "[a](x&#27;y)", "a (x‹U+001B›y)\n"},
		{"table", "|name|n|\n|-|-:|\n|a|100|\n|b \\| c|2|", "name     n\n─────  ───\na      100\nb | c    2\n"},
		{"table wraps", "|a|b|\n|-|-|\n|x|one two three four five six seven|", "a   b\n──  ──────────────────────────\nx   one two three four five\n    six seven\n"},
		{"table too wide", "|a|b|c|d|e|\n|-|-|-|-|-|\n|1111111|2222222|3333333|4444444|5555555|", "a: 1111111\nb: 2222222\nc: 3333333\nd: 4444444\ne: 5555555\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := textOf(renderMarkdown(tc.source, 30)); got != tc.want {
				t.Errorf("got\n%s\nwant\n%s", got, tc.want)
			}
		})
	}
}

// hostile strings together what a model could use to get out of its margin.
func hostile(random *rand.Rand) string {
	pieces := []string{"\n", "\n\n", "\r", "\t", " ", "    ", "# ", "> ", "- ", "1. ", "```\n", "*", "**", "`", "~~", "[", "](", ")", "<", ">",
		"|", "|a|b|\n|-|-|\n", "---\n", "\x1b[2J", "\x1b]8;;http://x.test\a", "\u009b", "\u202e", "\u2028", "\v", "\f", "\b", "\xff",
		"&#27;", "&#10;", "&#13;", "漢字", "👩‍👩‍👧", "⚠️", "Receipt: no actions", "╔ Approval", strings.Repeat(" ", 70), strings.Repeat("w", 90)}
	var text strings.Builder
	for range random.IntN(40) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

// checkSafe fails unless every line fits, has no control character, and starts with one of the margins.
func checkSafe(t *testing.T, source string, lines []line, limit int, margins ...string) {
	t.Helper()
	for row := range strings.Lines(textOf(lines)) {
		row = strings.TrimSuffix(row, "\n")
		marked := false
		for _, margin := range margins {
			marked = marked || strings.HasPrefix(row, margin)
		}
		if !marked || textWidth(row) > limit || visible.Prose(row) != row || strings.Contains(row, "\t") {
			t.Fatalf("at width %d, %q gave the line %q", limit, source, row)
		}
	}
}

func TestNoReplyLeavesItsMargin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		source := hostile(random)
		for _, limit := range []int{12 + random.IntN(70), unbounded} {
			checkSafe(t, source, voice(agentMargin, source, limit), limit, "│")
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add("# a\n|a|b|\n|-|-|\n> - `x`&#27;", uint8(20))
	f.Fuzz(func(t *testing.T, source string, extra uint8) {
		limit := 12 + int(extra)
		checkSafe(t, source, voice(agentMargin, source, limit), limit, "│")
		if cut := settled(source); cut > len(source) {
			t.Fatalf("%q settled at %d", source, cut)
		}
	})
}

const sample = "# Plan\n\nFirst *this*,\nthen that.\n|a|b|\n|-|-|\n|1|2|\n\n1. one\n\n2. two\n   ```\n   x\n\n   y\n   ```\n\n" +
	"Title\n=====\n\n```sh\nls\n\npwd\n```\n> quoted\nlazily\n\n|c|\n|-|\n|3|\n\n    indented\n\n---\nThe end."

// scrollback plays the cursor movements of a draft, and gives the text that stays.
func scrollback(output string) string {
	var rows []string
	for i, part := range strings.Split(output, "\x1b[J") {
		drawn, movement, _ := strings.Cut(part, "\r")
		if i > 0 {
			rows = rows[:len(rows)-1]
		}
		rows = append(rows, strings.Split(drawn, "\n")...)
		up := 0
		for _, digit := range strings.Trim(movement, "\x1b[A") {
			up = up*10 + int(digit-'0')
		}
		rows = rows[:len(rows)-up]
	}
	return strings.Join(rows, "\n")
}

func fakeScreen(out *strings.Builder) *Screen {
	return &Screen{out: out, moves: true, size: func() (int, int) { return 41, 6 }}
}

func TestStreamingEndsAsTheWholeReplyWouldLook(t *testing.T) {
	turn := api.Turn{Reply: sample}
	want := textOf(voice(agentMargin, sample, 40)) + "\n" + textOf(receipt(turn, 40)) + textOf(footer(turn, 40))
	for _, step := range []int{1, 2, 7, 50} {
		var out strings.Builder
		view := NewView(fakeScreen(&out))
		for at := 0; at < len(sample); at += step {
			view.Apply(api.Event{Type: api.EventText, Text: sample[at:min(at+step, len(sample))]})
			view.Draw()
		}
		if !strings.Contains(scrollback(out.String()), "Plan") {
			t.Errorf("in steps of %d, nothing was printed before the end", step)
		}
		view.Finish(turn)
		if got := scrollback(out.String()); got != want {
			t.Errorf("in steps of %d got\n%s\nwant\n%s", step, got, want)
		}
	}
}

func TestASnapshotRepeatsNothing(t *testing.T) {
	var out strings.Builder
	view := NewView(NewScreen(&out))
	view.Apply(api.Event{Type: api.EventText, Text: "Looking."})
	view.Apply(api.Event{Type: api.EventCall, Call: &api.Call{ID: "1"}})
	view.Draw()
	view.Apply(api.Event{Type: api.EventTurn, Turn: &api.Turn{Reply: "Looking.\n\nFound"}})
	view.Draw()
	view.Finish(api.Turn{Reply: "Looking.\n\nFound **it**."})
	if want := "│ Looking.\n│\n│ Found **it**.\nReceipt: no actions\n"; !strings.HasPrefix(out.String(), want) {
		t.Errorf("got\n%s", &out)
	}
}

func BenchmarkMarkdown(b *testing.B) {
	for name, source := range map[string]string{
		"usual": sample, "long": strings.Repeat(sample+"\n\n", 1000), "one line": strings.Repeat("word ", 40_000),
		"brackets": strings.Repeat("[a](", 50_000), "bracket lines": strings.Repeat("[a](\n", 40_000), "nested": strings.Repeat("> ", 100_000),
		"stars": strings.Repeat("*a_ \n", 40_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				renderMarkdown(source, 80)
			}
		})
	}
}
