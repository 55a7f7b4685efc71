package terminal

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

func TestTablesAndStrikesReadAsGoldmarksDo(t *testing.T) {
	theirs := newMarkdownParser(extension.NewTableParagraphTransformer(), extension.NewStrikethroughParser())
	pieces := []string{"|", "|", " | ", "a", "b c", "\n", "\n", "\r\n", "\n\n", "\n|-|-|\n", "\n:-: | --:\n", "\n|:--|\n", "a-", ":", " ", "\t",
		"\n> ", "\n- a", `\|a`, "`x`", "*", "~", "~~", "~~~"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		var source strings.Builder
		for range random.IntN(20) {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		d := document(source.String())
		got, want := d.blocks(d.parse(), 40), d.blocks(theirs.Parse(text.NewReader(d)), 40)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gave\n%s\nwant\n%s", d, textOf(got), textOf(want))
		}
	}
}
