package office

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"albert/internal/home/hometest"
)

// cellsOf gives what each cell of the only sheet shows, once for each time that it is there.
func cellsOf(t *testing.T, file []byte) map[address][]string {
	a, main, err := openArchive(file)
	must(t, err)
	b, shown := hometest.Value(openWorkbook(a, main)), map[address][]string{}
	_, err = eachRow(hometest.Value(b.read(b.sheets[0].part)), func(r row) error {
		for _, c := range r.cells {
			shown[c.at] = append(shown[c.at], b.show(c, nil))
		}
		return nil
	})
	must(t, err)
	return shown
}

func FuzzAnEditSetsItsCellAndNoOther(f *testing.F) {
	const plain = `<row r="2"><c r="A2"><v>1</v></c><c r="C2" s="1"><v>46085</v></c></row><row><c><f>B2</f><v>3</v></c></row>`
	for _, typed := range []string{"a\r\n<&", "_x0041_x0042_", "_x0041\x01", "\uffff😀"} {
		f.Add(plain, typed)
	}
	for _, markup := range []string{
		`<row r="3"/><row r="2"><c r="B2"><v>1</v></c></row>`,
		`<row r="2"><c r="C2"/><c r="B2"><v>1</v></c></row>`,
		`<row r="2"><c r="B7"><v>1</v></c><c><v>2</v></c></row>`,
		`<row r="3"><row r="1"/></row>`,
		`<row r="2"><c><row r="1"/></c></row>`,
		`</sheetData><row r="5"/><sheetData>`,
		`<row r="2"><c r="B2" xmlns:t="n" x:t="b"><v>1</v></c></row>`,
	} {
		f.Add(markup, "text")
	}
	f.Fuzz(func(t *testing.T, markup, typed string) {
		file, target := book(t, rows(markup)), address{2, 2}
		edited, err := SetCells(Edit{File: file, Cells: parts{"B2": "'" + typed}})
		if err != nil || !utf8.ValidString(typed) {
			return
		}
		before, after := cellsOf(t, file), cellsOf(t, edited.File)
		before[target] = []string{typed}
		if len(after) != len(before) {
			t.Fatalf("got %q, want %q", after, before)
		}
		for at, want := range before {
			mayBeStale := at != target && edited.Stale > 0
			if len(after[at]) != len(want) || !mayBeStale && !slices.Equal(after[at], want) {
				t.Errorf("%s shows %q, want %q", at, after[at], want)
			}
		}
	})
}

// A formula is built around a reference, so its meaning is known without a second parser.
func FuzzAReferenceIsFollowedAndShifted(f *testing.F) {
	frames := []string{"%s", `"A1"&%s`, "SUM(%s:INDEX($Z:$Z,5))", "SUM(INDEX($Z:$Z,5):%s)", "SUM(S!%s:S!$Z$9)", "IFERROR(#REF!,%s)", "'a!b'!$A$1+%s", "T[[#All],[A1]]*%s"}
	for i := range frames {
		f.Add(uint8(i), uint8(0), uint16(1), uint8(1))
	}
	f.Fuzz(func(t *testing.T, outer, inner uint8, place uint16, distance uint8) {
		at, by := address{int(place>>8) + 1, int(place&0xff) + 1}, int(distance)
		frame := frames[int(outer)%len(frames)] + "+" + frames[int(inner)%len(frames)]
		text := fmt.Sprintf(frame, at, at)
		moved := address{at.row + by, at.column + by}
		if got, want := shift(text, by, by), fmt.Sprintf(frame, moved, moved); got != want {
			t.Errorf("%s shifted by %d is %s, want %s", text, by, got, want)
		}
		alone := formula{region{"s", area{address{999, 999}, address{999, 999}}}, fmt.Sprintf(frames[int(outer)%len(frames)], at)}
		if len(staleAfter([]region{{"s", area{at, at}}}, []formula{alone})) != 1 {
			t.Errorf("%s keeps its value when %s changes", alone.text, at)
		}
	})
}

func FuzzANumberIsShownBrieflyAndFinite(f *testing.F) {
	for _, code := range []string{"#,##0.00;(#,##0.00)", `[$€-407]0.0,"k"`, "[h]:mm:ss AM/PM", "0%", "0." + strings.Repeat("0", 400), strings.Repeat("d ", 9000)} {
		f.Add(code, 1234.5)
		f.Add(code, -1e307)
	}
	f.Fuzz(func(t *testing.T, code string, value float64) {
		shown := parseFormat(code).show(general(value), false)
		invented := func(word string) bool {
			return strings.Contains(shown, word) && !strings.Contains(general(value), word) && !strings.Contains(code, word[:1])
		}
		if shown == "" && !parseFormat(code).isTime() || len(shown) > 4000 || invented("Inf") || invented("NaN") {
			t.Errorf("%v shows as %.200q", value, shown)
		}
	})
}

func wordFile(t testing.TB, body, numbering, styles string) []byte {
	return pack(t, parts{
		"_rels/.rels": relations("officeDocument"), "_rels/officeDocument.xml.rels": relations("numbering", "styles"),
		"officeDocument.xml": "<document>" + body + "</document>",
		"numbering.xml":      "<numbering>" + numbering + "</numbering>", "styles.xml": "<styles>" + styles + "</styles>",
	})
}

func FuzzWordTextCanBePagedToItsEnd(f *testing.F) {
	f.Add(`<p><pPr><pStyle val="a"/></pPr><hyperlink id="styles"><t>x</t></hyperlink></p><tbl><tr><tc><tcPr><gridSpan val="999999999"/></tcPr><p><t>|</t></p></tc></tr></tbl>`,
		`<abstractNum abstractNumId="0"><lvl ilvl="8"><start val="3999"/><numFmt val="upperLetter"/><lvlText val="%9%1"/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>`,
		`<style styleId="a"><basedOn val="a"/><pPr><outlineLvl val="2"/><numPr><numId val="1"/><ilvl val="8"/></numPr></pPr></style>`)
	f.Fuzz(func(t *testing.T, body, numbering, styles string) {
		text, err := Text(wordFile(t, body+"<p><t>End.</t></p>", numbering, styles))
		if err != nil {
			return
		}
		for line := range strings.Lines(text) {
			if len(line) > longestLine+1 || !utf8.ValidString(line) {
				t.Fatalf("a line of %d bytes: %.80q", len(line), line)
			}
		}
		if !strings.HasSuffix(strings.ReplaceAll(text, "\n", ""), "End.") {
			t.Errorf("the last paragraph is lost: %q", text)
		}
	})
}

func FuzzAnArchiveThatWasEditedStillReads(f *testing.F) {
	f.Add(book(f, rows(`<row><c><f>1</f></c></row>`)))
	f.Add(wordFile(f, "<p><t>x</t></p>", "", ""))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := Text(file); err != nil {
			return
		}
		if edited, err := SetCells(Edit{File: file, Cells: parts{"A1": "'set"}}); err == nil {
			if text, err := Text(edited.File); err != nil || !strings.Contains(text, "A1: set") {
				t.Errorf("got %q, %v", text, err)
			}
		}
	})
}
