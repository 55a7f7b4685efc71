package office

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"albert/internal/home/hometest"
)

type parts = map[string]string

var must = hometest.Must

func pack(t testing.TB, content parts) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for name, text := range content {
		part, err := writer.Create(name)
		must(t, err)
		fmt.Fprint(part, text)
	}
	must(t, writer.Close())
	return out.Bytes()
}

func unpack(t testing.TB, data []byte) parts {
	a, _, err := openArchive(data)
	must(t, err)
	content := parts{}
	for _, file := range a.File {
		text, err := a.read(file.Name)
		must(t, err)
		content[file.Name] = string(text)
	}
	return content
}

// relations links to a part named after each kind.
func relations(kinds ...string) string {
	listing := "<Relationships>"
	for _, kind := range kinds {
		listing += fmt.Sprintf(`<Relationship Id="%s" Type="x/%[1]s" Target="/%[1]s.xml"/>`, kind)
	}
	return listing + "</Relationships>"
}

// book has one sheet, with a date in style 1 and text in style 2.
func book(t testing.TB, sheet string, more ...parts) []byte {
	content := parts{
		"_rels/.rels": relations("officeDocument"), "_rels/officeDocument.xml.rels": relations("worksheet", "styles", "calcChain"),
		"[Content_Types].xml": `<Types><Override ContentType="x.calcChain+xml"/></Types>`, "calcChain.xml": "<calcChain/>",
		"officeDocument.xml": `<workbook><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>`,
		"styles.xml":         `<styleSheet><cellXfs count="3"><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="49"/></cellXfs></styleSheet>`,
		"worksheet.xml":      sheet,
	}
	for _, extra := range more {
		maps.Copy(content, extra)
	}
	return pack(t, content)
}

func rows(markup string) string {
	return "<worksheet><sheetData>" + markup + "</sheetData></worksheet>"
}

func budget(t testing.TB) []byte {
	data, err := os.ReadFile("../testdata/budget.xlsx")
	must(t, err)
	return data
}

func wantText(t *testing.T, data []byte, want string) {
	t.Helper()
	if got, err := Text(data); err != nil || strings.TrimPrefix(got, "[Sheet \"S\"]\n") != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}

func TestNumberFormats(t *testing.T) {
	for _, tc := range [][3]string{
		{"General", "0.30000000000000004", "0.3"},
		{"General", "123456789012", "123456789012"},
		{"0.00", "1.005", "1.01 (1.005)"},
		{"#,##0.00;[Red](#,##0.00)", "-1234567.5", "(1,234,567.50)"},
		{"0;[Red]0", "-5", "5 (-5)"},
		{`#,##0.00\ [$€-407]`, "-12", "-12.00 €"},
		{`_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"??_);_(@_)`, "1200", "$1,200"},
		{`#,##0,"k"`, "12000", "12k (12000)"},
		{`0.0 "days"`, "2.5", "2.5 days"},
		{"0%", "0.07", "7%"},
		{"# ?/?", "1.5", "1.5"},
		{"0.00E+00", "12345", "12345"},
		{"[>100]0;0.0", "5", "5"},
		{"m/d/yy h:mm AM/PM", "46085.75", "3/4/26 6:00 PM (2026-03-04)"},
		{`[$-409]dddd, mmmm d, yyyy`, "46085", "Wednesday, March 4, 2026 (2026-03-04)"},
		{"yyyy-mm-dd hh:mm:ss", "46085.999999999", "2026-03-05 00:00:00"},
		{"yyyy-mm-dd", "1", "1900-01-01"},
		{"yyyy-mm-dd", "-1", "-1"},
		{"[h]:mm", "1.5", "36:00"},
		{"mm:ss", "0.001", "01:26"},
	} {
		if got := parseFormat(tc[0]).show(tc[1], false); got != tc[2] {
			t.Errorf("%s shows %s as %q, want %q", tc[0], tc[1], got, tc[2])
		}
	}
}

func TestSheetsAsOtherProducersWriteThem(t *testing.T) {
	wantText(t, book(t, `<x:worksheet><x:sheetData><x:row><x:c s="1"><x:v>0</x:v></x:c>
		<x:c t="inlineStr"><x:is><x:r><x:t>a_x000D_</x:t></x:r><x:r><x:t> b</x:t></x:r><x:rPh><x:t>hint</x:t></x:rPh></x:is></x:c></x:row>
		<x:row hidden="1"><x:c><x:f t="shared" si="0">B1+$B$1+SUM(B:B)&amp;"B1"&amp;LOG10('B1 x'!B$1)</x:f><x:v>1</x:v></x:c></x:row>
		<x:row><x:c r="B3"><x:f t="shared" si="0"/></x:c></x:row></x:sheetData></x:worksheet>`,
		parts{"officeDocument.xml": `<workbook><workbookPr date1904="1"/><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>`}),
		`A1: 1904-01-01 | B1: a\n b
A2: 1 [=B1+$B$1+SUM(B:B)&"B1"&LOG10('B1 x'!B$1)] (hidden)
B3: (not calculated) [=C2+$B$1+SUM(C:C)&"B1"&LOG10('B1 x'!C$1)]
`)
}

func TestWordFeatures(t *testing.T) {
	clause := func(list, level int) string {
		return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="%d"/></numPr></pPr><t>x</t></p>`, level, list)
	}
	wantText(t, pack(t, parts{
		"_rels/.rels": relations("officeDocument"), "_rels/officeDocument.xml.rels": relations("numbering", "footnotes"),
		"footnotes.xml": `<footnotes><footnote id="0"><p/></footnote><footnote id="2"><p><t>See over.</t></p></footnote></footnotes>`,
		"numbering.xml": `<numbering><abstractNum abstractNumId="0">
			<lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>
			<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl></abstractNum>
			<num numId="1"><abstractNumId val="0"/></num>
			<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num></numbering>`,
		"officeDocument.xml": `<document><p><del><t>old</t></del><ins><t>new</t></ins><instrText>PAGE</instrText><footnoteReference id="2"/>
			<AlternateContent><Choice><txbxContent><p><t>box</t></p></txbxContent></Choice><Fallback><t>box</t></Fallback></AlternateContent></p>` +
			clause(1, 0) + clause(1, 1) + clause(1, 1) + clause(1, 0) + clause(1, 1) + clause(2, 0) +
			`<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><t>a</t></p><p><t>b</t></p></tc><tc><p><t>c</t></p></tc></tr></tbl></document>`,
	}), "new[footnote 2]\nbox\n\nIV. x\nIV(a) x\nIV(b) x\nV. x\nV(a) x\nI. x\n| a\\nb | | c |\n[footnote 2] See over.\n")
}

func TestLegalNumbersListStylesAndWrappedCells(t *testing.T) {
	wantText(t, wordFile(t, `<p><pPr><numPr><ilvl val="1"/><numId val="1"/></numPr></pPr><t>x</t></p>
<tr><customXml><tc><t>a</t></tc></customXml><sdt><sdtContent><tc><t>b</t></tc><tc><t>c</t></tc></sdtContent></sdt></tr>`,
		`<abstractNum abstractNumId="0"><styleLink val="Law"/><lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/></lvl>
<lvl ilvl="1"><start val="1"/><numFmt val="decimalZero"/><isLgl/><lvlText val="Section %1.%2"/></lvl></abstractNum>
<abstractNum abstractNumId="1"><numStyleLink val="Law"/></abstractNum><num numId="1"><abstractNumId val="1"/></num>`, ""),
		"Section 4.01 x\n| a | b | c |\n")
}

func TestSpeltOutCharactersAndEmptyRows(t *testing.T) {
	wantText(t, book(t, rows("<row>\n</row>"+`<row xmlns:r="n"><c t="str"><v>_xD83D__xDE00_</v></c></row>`)), "A2: 😀\n")
}

// Written out, these labels would take 100 GiB.
func TestALabelCannotSwellTheText(t *testing.T) {
	_, err := Text(wordFile(t, strings.Repeat("<p/>", 100<<10),
		`<abstractNum><lvl><lvlText val="`+strings.Repeat("x", 1<<20)+`"/></lvl></abstractNum><num/>`, ""))
	hometest.WantError(t, err, "limit of 64 MiB")
}

func TestFoldingLosesNothing(t *testing.T) {
	for _, text := range []string{strings.Repeat("word ", 5000), strings.Repeat("語", 5000)} {
		folded := fold(text)
		for line := range strings.Lines(folded) {
			if len(line) > longestLine+1 || !utf8.ValidString(line) {
				t.Errorf("a line of %d bytes", len(line))
			}
		}
		if strings.ReplaceAll(folded, "\n", "") != text {
			t.Errorf("%.10s... changed", text)
		}
	}
}

// An edit of any sheet that reads must give one that reads.
func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" s="1"><f t="shared" si="0">A1+'S'!A:A</f><v>1</v></c><c><f t="shared" si="0"/></c></row>`, "=A1", `[$€]#,##0.0,;d\.m`)
	f.Fuzz(func(t *testing.T, markup, typed, format string) {
		parseFormat(format).show("-1234.5", false)
		parseFormat(format).show("1234.5", true)
		file := book(t, rows(markup))
		if _, err := Text(file); err != nil {
			return
		}
		if edited, err := SetCells(Edit{File: file, Cells: parts{"A1": typed, "B2": typed}}); err == nil {
			_, err = Text(edited.File)
			must(t, err)
		}
	})
}
