package document

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"os"
	"strings"
	"testing"

	"albert/internal/document/office"
	"albert/internal/home/hometest"
	"albert/internal/sandbox/parser"
)

func TestMain(m *testing.M) {
	parser.Main()
	os.Exit(m.Run())
}

var must = hometest.Must

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return data
}

func TestExactText(t *testing.T) {
	for name, want := range map[string]string{
		"budget.xlsx": `[Sheets: "Budget" at line 2, "Tom's summary" at line 9, "Old" at line 13]
[Sheet "Budget"]
A1: Item | B1: Date | C1: Price | D1: Count | E1: Total
A2: Café \| bar | B2: 04/03/2026 (2026-03-04) | C2: $1,234.50 | D2: 2 | E2: 2469 [=C2*D2]
A3: Rent\nflat | B3: 31/12/2026 (2026-12-31) | C3: $0.13 (0.125) | D3: 8 | E3: 1 [=C3*D3]
E5: 2470 [=SUM(E2:E3)]
A7: Merged
[comment on A2] Ask for the receipt
[Sheet "Tom's summary"]
A1: 4940 [=Budget!E5*2] | B1: TRUE [=Budget!D3>1] | C1: 17.5% | D1: 00501 | E1: #DIV/0! [=1/0]
A3: Key | B3: Value
A4: x | B4: 1
[Sheet "Old" (hidden)]
A1: 日本語
`,
		"lease.docx": `# Lease agreement
The rent is €1,250 a month, naïve Привет.
1. Pay on time.
2. Keep no cats.
- Two keys
| Item | Debit | Credit |
| Rent | 1,250.00 |  |
| Refund |  | 80.00 |
[footer] Signed in Oslo
`,
		"lease.pdf": `[Page 1 of 1]
Lease agreement
The rent is €1,250 a month, naïve Привет.
1. Pay on time.
2. Keep no cats.
•                    Two keys
Item                                          Debit                        Credit
Rent                                          1,250.00
Refund                                                                     80.00
Signed in Oslo
`,
		"restricted.pdf": "[Page 1 of 1]\nLocked text\n",
	} {
		if got, err := Text(t.Context(), "mislabelled.txt", fixture(t, name)); err != nil || got != want {
			t.Errorf("%s gave %v and\n%s", name, err, got)
		}
	}
}

// manyPages is a PDF with no index of its objects, which a reader must rebuild.
func manyPages(pages, lines int) []byte {
	var kids, objects strings.Builder
	for i := range pages {
		content := "BT /F 10 Tf 12 TL 50 780 Td" + strings.Repeat(fmt.Sprintf(" (This line is one of those on page %d of the long report.) '", i+1), lines) + " ET"
		fmt.Fprintf(&kids, "%d 0 R ", 3+2*i)
		fmt.Fprintf(&objects, "%d 0 obj <</Type/Page/Parent 2 0 R/Contents %d 0 R>> endobj\n", 3+2*i, 4+2*i)
		fmt.Fprintf(&objects, "%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", 4+2*i, len(content), content)
	}
	return fmt.Appendf(nil, "%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 595 842]"+
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n%strailer <</Root 1 0 R>>\n%%%%EOF\n", pages, &kids, &objects)
}

func TestALongPDFWithJunkBeforeIt(t *testing.T) {
	t.Parallel()
	got, err := Text(t.Context(), "REPORT.PDF", append([]byte("\r\n"), manyPages(300, 1)...))
	if want := "[Page 300 of 300]\nThis line is one of those on page 300 of the long report.\n"; err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestFormsAndNotesOfAPDF(t *testing.T) {
	const file = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]>>>> endobj
2 0 obj <</Type/Pages/Count 2/Kids[3 0 R 9 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Annots[5 0 R <</Subtype/Text/Rect[0 0 9 9]/Contents(Sign\nhere)>>]>> endobj
4 0 obj <</FT/Tx/T(f1)/TU(Town)/V(Oslo)/Kids[5 0 R]>> endobj
5 0 obj <</Type/Annot/Subtype/Widget/Parent 4 0 R/Rect[0 0 50 20]>> endobj
trailer <</Root 1 0 R>>`
	want := "[Page 1 of 2]\n[Note: Sign here]\n[Field Town: Oslo]\n[Page 2 of 2 is blank or damaged]\n"
	if got, err := Text(t.Context(), "", []byte(file)); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

// repack gives a zip archive with one part added or replaced.
func repack(t testing.TB, data []byte, name string, write func(io.Writer)) []byte {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, file := range reader.File {
		if file.Name != name {
			must(t, writer.Copy(file))
		}
	}
	part, err := writer.Create(name)
	must(t, err)
	write(part)
	must(t, writer.Close())
	return out.Bytes()
}

func TestBadFilesFailClearly(t *testing.T) {
	t.Parallel()
	word := fixture(t, "lease.docx")
	withBody := func(text string, times int) []byte {
		return repack(t, word, "word/document.xml", func(w io.Writer) {
			for range times {
				fmt.Fprint(w, text)
			}
		})
	}
	bomb := withBody(strings.Repeat(" ", 1<<20), 401)
	lying := bytes.ReplaceAll(bomb, binary.LittleEndian.AppendUint32(nil, 401<<20), binary.LittleEndian.AppendUint32(nil, 1000))
	for name, tc := range map[string]struct {
		data []byte
		want string
	}{
		"locked PDF":         {fixture(t, "locked.pdf"), "password"},
		"locked workbook":    {fixture(t, "locked.xlsx"), "password"},
		"half a PDF":         {fixture(t, "lease.pdf")[:9000], "damaged or incomplete"},
		"half a docx":        {word[:9000], "damaged or incomplete"},
		"broken XML":         {withBody("<document><p></document>", 1), "damaged"},
		"deep XML":           {withBody("<a>", 100_000), "nest too deeply"},
		"entities":           {withBody(`<!DOCTYPE d [<!ENTITY e "x">]><document>&e;</document>`, 1), "damaged"},
		"zip bomb":           {bomb, "unpacks to more than"},
		"zip bomb that lies": {lying, "damaged"},
		"huge":               {append([]byte("%PDF-"), make([]byte, MaxBytes)...), "limit of 128 MiB"},
	} {
		if got, err := Text(t.Context(), "file", tc.data); err == nil || !strings.Contains(err.Error(), tc.want) || got != "" {
			t.Errorf("%s gave %q, %v; want %q", name, got, err, tc.want)
		}
	}
	for _, data := range [][]byte{nil, []byte("<html>"), fixture(t, "flag.webp"), withBody("<presentation/>", 1)} {
		if _, err := Text(t.Context(), "file.pdf", data); !errors.Is(err, ErrFormat) {
			t.Errorf("%.8q gave %v", data, err)
		}
	}
}

func TestAFileIsParsedOnceUntilItChanges(t *testing.T) {
	var c cache
	parses := 0
	read := func(content string) {
		got, _ := c.remember([]byte(content), func() (Document, error) { parses++; return Document{Text: content}, nil })
		if got.Text != content {
			t.Errorf("%q gave %q", content, got.Text)
		}
	}
	for _, content := range []string{"a", "b", "a", "b"} {
		read(content)
	}
	if parses != 2 {
		t.Errorf("two files took %d parses", parses)
	}
	for i := range 100 {
		read(fmt.Sprint(i))
	}
	if len(c.entries) != cacheDocuments {
		t.Errorf("it holds %d documents", len(c.entries))
	}
}

func look(t *testing.T, data []byte) (image.Image, []byte) {
	t.Helper()
	prepared, err := Look(t.Context(), data)
	must(t, err)
	decoded, format, err := image.Decode(bytes.NewReader(prepared.Image.Data))
	if must(t, err); prepared.Image.MediaType != "image/"+format {
		t.Errorf("a %s is labelled %s", format, prepared.Image.MediaType)
	}
	return decoded, prepared.Image.Data
}

func TestAPhotoIsUprightAndLosesItsMetadata(t *testing.T) {
	photo, data := look(t, fixture(t, "sideways.jpg"))
	// Stored with its red quarter at the top left, to be turned clockwise.
	if red, _, blue, _ := photo.At(16, 4).RGBA(); photo.Bounds().Size() != image.Pt(20, 40) || red < blue || bytes.Contains(data, []byte("DecoyCam")) {
		t.Errorf("got %v with %v at the top right", photo.Bounds(), photo.At(16, 4))
	}
	if flag, _ := look(t, fixture(t, "flag.webp")); flag.Bounds().Dx() != 40 {
		t.Errorf("got %v", flag.Bounds())
	}
}

func TestLargeImagesShrinkOrAreRefused(t *testing.T) {
	var file bytes.Buffer
	must(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 4000, 1000))))
	data := file.Bytes()
	if small, _ := look(t, data); small.Bounds().Size() != image.Pt(1568, 392) {
		t.Errorf("got %v", small.Bounds())
	}
	if _, err := Look(t.Context(), data[:len(data)/2]); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("half an image gave %v", err)
	}
	binary.BigEndian.PutUint32(data[20:], 1_000_000) // the height, then the header's checksum
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	if _, err := Look(t.Context(), data); err == nil || !strings.Contains(err.Error(), "4000 by 1000000 pixels") {
		t.Errorf("a bomb gave %v", err)
	}
}

func BenchmarkDocuments(b *testing.B) {
	workbook := repack(b, fixture(b, "budget.xlsx"), "xl/worksheets/sheet1.xml", func(w io.Writer) {
		fmt.Fprint(w, "<worksheet><sheetData>")
		for row := 1; row <= 100_000; row++ {
			fmt.Fprintf(w, `<row r="%d"><c r="A%[1]d" t="s"><v>1</v></c><c r="B%[1]d" s="2"><v>46000</v></c><c r="C%[1]d" s="3"><v>%[1]d.5</v></c>`+
				`<c r="D%[1]d"><v>1</v></c><c r="E%[1]d"><f>C%[1]d*D%[1]d</f><v>%[1]d.5</v></c></row>`, row)
		}
		fmt.Fprint(w, "</sheetData></worksheet>")
	})
	read := func(data []byte) func() error {
		return func() error { _, err := Text(b.Context(), "", data); return err }
	}
	afresh := func(data []byte) func() error {
		return func() error { recent.clear(); return read(data)() }
	}
	for name, work := range map[string]func() error{
		"docx": afresh(fixture(b, "lease.docx")), "1 page": afresh(manyPages(1, 60)), "300 pages": afresh(manyPages(300, 60)),
		"100000 rows": afresh(workbook), "100000 rows again": read(workbook),
		"set a cell of 100000 rows": func() error {
			_, err := SetCells(b.Context(), office.Edit{File: workbook, Sheet: "Budget", Cells: map[string]string{"C5": "1"}})
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			must(b, work())
			for b.Loop() {
				must(b, work())
			}
		})
	}
}
