package office

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func set(t *testing.T, file []byte, sheet string, cells parts) Edited {
	t.Helper()
	edited, err := SetCells(Edit{file, sheet, cells})
	must(t, err)
	return edited
}

func TestAnEditChangesOnlyWhatItMust(t *testing.T) {
	before := unpack(t, budget(t))
	edited := set(t, budget(t), "budget", parts{"d2": "3"})
	after := unpack(t, edited.File)
	var changed []string
	for name, content := range before {
		if after[name] != content {
			changed = append(changed, name)
		}
	}
	if slices.Sort(changed); fmt.Sprint(changed) != "[xl/workbook.xml xl/worksheets/sheet1.xml xl/worksheets/sheet2.xml]" || len(after) != len(before) {
		t.Errorf("changed %v", changed)
	}
	for _, untouched := range [][2]string{{`<cols>`, `<row r="2"`}, {`<row r="3"`, `<row r="5"`}, {`<row r="7"`, `</worksheet>`}} {
		const sheet = "xl/worksheets/sheet1.xml"
		_, rest, _ := strings.Cut(before[sheet], untouched[0])
		if kept, _, _ := strings.Cut(rest, untouched[1]); !strings.Contains(after[sheet], kept) {
			t.Errorf("lost %s", kept)
		}
	}
	text, err := Text(edited.File)
	must(t, err)
	for _, want := range []string{"D2: 3 | E2: (not calculated) [=C2*D2]", "E3: 1 [", "E5: (not calculated)", "A1: (not calculated) [=Budget!E5*2] | B1: TRUE"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if edited.Stale != 3 || !strings.Contains(after["xl/workbook.xml"], `fullCalcOnLoad="1"`) {
		t.Errorf("%d stale, and %s", edited.Stale, after["xl/workbook.xml"])
	}
}

func TestValuesAreTakenAsTyped(t *testing.T) {
	file := book(t, `<worksheet><dimension ref="B2"/><cols><col min="5" max="6" style="2"/></cols><sheetData>
		<row r="2"><c r="B2" s="1"><v>1</v></c><c r="D2"><v>1</v></c></row><row r="4"/></sheetData></worksheet>`)
	edited := set(t, file, "", parts{
		"A1": "<a> & \x01 _x0041_", "A2": "-1.5", "B2": "2027-01-05", "C2": "007", "D2": "", "E2": "2027-01-05",
		"A3": "2027-01-05T09:30", "A4": "'=1", "A5": "FALSE", "B5": "=concat(\"(\",A2)", "C5": "4111111111111111",
	})
	wantText(t, edited.File, "A1: <a> & \x01 _x0041_\nA2: -1.5 | B2: 2027-01-05 | C2: 007 | E2: 2027-01-05\nA3: 2027-01-05 9:30\nA4: =1\n"+
		"A5: FALSE | B5: (not calculated) [=_xlfn.CONCAT(\"(\",A2)] | C5: 4111111111111111\n")
	after := unpack(t, edited.File)
	for _, want := range []string{`ref="A1:E5"`, `<c s="1" r="B2"><v>46392</v>`, `<c s="2" r="E2" t="inlineStr">`, `<row r="4"><c`} {
		if !strings.Contains(after["worksheet.xml"], want) {
			t.Errorf("no %s in %s", want, after["worksheet.xml"])
		}
	}
	if after["calcChain.xml"] == "" || !strings.Contains(after["styles.xml"], `count="4"`) {
		t.Errorf("got %v", after)
	}
	wantText(t, set(t, book(t, "<worksheet><sheetData/></worksheet>"), "", parts{"B2": "1"}).File, "B2: 1\n")
}

func TestReplacingASharedFormulaSparesItsCopies(t *testing.T) {
	file := book(t, rows(`<row><c r="B1"><f t="shared" si="0" ref="B1:B2">A1*2</f><v>2</v></c></row><row><c r="B2"><f t="shared" si="0"/><v>4</v></c></row>`))
	edited := set(t, file, "", parts{"B1": "9"})
	wantText(t, edited.File, "B1: 9\nB2: 4 [=A2*2]\n")
	if after := fmt.Sprint(unpack(t, edited.File)); strings.Contains(after, "calcChain") {
		t.Errorf("the order of calculation still lists a lost formula: %s", after)
	}
}

func TestWhichFormulasGoStale(t *testing.T) {
	for text, want := range map[string]bool{
		"B2": true, "$b$2+1": true, "SUM(A1:C3)": true, "SUM(B:B)": true, "SUM(2:2)": true, "'s'!B2": true, "SUM(R:T!Z9)": true,
		"Rate*2": true, "SUM(Pairs[Value])": true, `INDIRECT("B"&2)`: true, "SUMIF(A1:A3,1,B1)": true, "SUM(A1:INDEX(C1:C3,3))": true,
		"SUM(INDEX(A1:A3,1):C3)": true, "B3*1.5": false, "Other!B2": false, `"B2"&TRUE`: false, "SUM(C:D,3:4)": false,
	} {
		file := book(t, rows(`<row r="9"><c r="H9"><f>`+escape(text)+`</f><v>1</v></c></row>`))
		if got := set(t, file, "", parts{"B2": "1"}).Stale == 1; got != want {
			t.Errorf("%s: stale is %v", text, got)
		}
	}
}

func TestStalenessRunsThroughArraysAndLongChains(t *testing.T) {
	wantText(t, set(t, book(t, rows(`<row><c r="B1"><f t="array" ref="B1:B2">A1:A2</f><v>1</v></c><c><f>B2</f><v>2</v></c></row>
		<row><c r="B2"><v>2</v></c><c><v>7</v></c></row>`)), "", parts{"A1": "5"}).File,
		"A1: 5 | B1: (not calculated) [=A1:A2] | C1: (not calculated) [=B2]\nC2: 7\n")
	var chain strings.Builder
	for row := 2; row <= 20_001; row++ {
		fmt.Fprintf(&chain, `<row r="%d"><c><f>A%d+1</f><v>1</v></c></row>`, row, row-1)
	}
	if got := set(t, book(t, rows(chain.String())), "", parts{"A1": "5"}).Stale; got != 20_000 {
		t.Errorf("%d are stale", got)
	}
}

func TestEditsThatAreRefused(t *testing.T) {
	array := book(t, rows(`<row><c r="B1"><f t="array" ref="B1:B2">A1:A2</f></c></row>`))
	for want, edit := range map[string]Edit{
		`one of "Budget", "Tom's summary", "Old"`: {budget(t), "", parts{"A1": "1"}},
		`"XFE1" is not the address`:               {array, "", parts{"XFE1": "1"}},
		`"A1:B2" is not the address`:              {array, "", parts{"A1:B2": "1"}},
		`"a1" is given twice`:                     {array, "", parts{"A1": "1", "a1": "2"}},
		"merged cell A7:B7; set A7":               {budget(t), "Budget", parts{"B7": "1"}},
		`table "Pairs"`:                           {budget(t), "Tom's summary", parts{"B3": "x"}},
		"array formula in B1:B2":                  {array, "", parts{"B2": "1"}},
		"A1: the formula is incomplete":           {array, "", parts{"A1": "=SUM(A2"}},
		"at most 32767":                           {array, "", parts{"A1": strings.Repeat("x", 40_000)}},
		"not an xlsx file":                        {[]byte("a,b"), "", parts{"A1": "1"}},
	} {
		if _, err := SetCells(edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
