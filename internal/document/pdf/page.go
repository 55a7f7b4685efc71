package pdf

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

const (
	// brokenHyphen is how PDFium marks a hyphen that ends a line.
	brokenHyphen = 2
	// symbolBullet is the private code that word processors draw bullets with.
	symbolBullet = 0xf0b7
	// columnPoints is the width on the page that one character of a table's row stands for.
	columnPoints = 5
	maxColumn    = 400
)

type word struct {
	text        string
	first, last int // indexes of characters on the page
}

// text gives a page in the order that it was written, a line for each line.
func (f *file) text(page requests.Page) (string, error) {
	loaded, err := f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	defer f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) //nolint:errcheck // it only frees memory
	lines, err := f.lines(loaded.TextPage)
	var out strings.Builder
	for _, line := range lines {
		if len(line) > 0 {
			out.WriteString(f.layOut(loaded.TextPage, line) + "\n")
		}
	}
	if err != nil {
		return "", err
	}
	entered, err := f.annotations(page)
	return out.String() + entered, err
}

func (f *file) lines(page references.FPDF_TEXTPAGE) ([][]word, error) {
	counted, err := f.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: page})
	if err != nil {
		return nil, err
	}
	var lines [][]word
	var line []word
	var units []uint16
	first := 0
	endWord := func(next int) {
		if len(units) > 0 {
			line = append(line, word{string(utf16.Decode(units)), first, next - 1})
		}
		units = units[:0]
	}
	for i := range counted.Count {
		got, err := f.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: page, Index: i})
		if err != nil {
			return nil, err
		}
		if len(units) == 0 {
			first = i
		}
		switch r := rune(got.Unicode); {
		case r == brokenHyphen || r == '\n':
			if r == brokenHyphen {
				units = append(units, '-')
			}
			endWord(i)
			lines, line = append(lines, line), nil
		case r == ' ' || unicode.IsControl(r):
			endWord(i)
		case r == symbolBullet:
			units = append(units, '•')
		case utf16.IsSurrogate(r):
			units = append(units, uint16(r))
		default:
			units = utf16.AppendRune(units, r)
		}
	}
	endWord(counted.Count)
	return append(lines, line), nil
}

// layOut joins words with spaces. One after a wide gap goes where it stands on
// the page, so that a table's columns line up even where cells are empty.
func (f *file) layOut(page references.FPDF_TEXTPAGE, line []word) string {
	var text strings.Builder
	text.WriteString(line[0].text)
	column := utf8.RuneCountInString(line[0].text)
	for i, w := range line[1:] {
		before, start := f.box(page, line[i].last), f.box(page, w.first)
		spaces := 1
		if height := math.Abs(float64(start.Top - start.Bottom)); height > 0 && float64(start.Left-before.Right) > height {
			// A file can give a place that no int holds, so it is bounded first.
			spaces = max(int(min(max(start.Left/columnPoints, 0), maxColumn))-column, 2)
		}
		text.WriteString(strings.Repeat(" ", spaces) + w.text)
		column += spaces + utf8.RuneCountInString(w.text)
	}
	return text.String()
}

// box is empty for a character with no place.
func (f *file) box(page references.FPDF_TEXTPAGE, index int) structs.FPDF_FS_RECTF {
	box, err := f.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: page, Index: index})
	if err != nil {
		return structs.FPDF_FS_RECTF{}
	}
	return box.Rect
}

// pictureArea is zero for an object that is text or a path.
func (f *file) pictureArea(page requests.Page, index int) float64 {
	object, err := f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})
	if err != nil {
		return 0
	}
	kind, err := f.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
	if err != nil || kind.Type != enums.FPDF_PAGEOBJ_IMAGE && kind.Type != enums.FPDF_PAGEOBJ_FORM {
		return 0
	}
	bounds, err := f.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
	if err != nil {
		return 0
	}
	return float64((bounds.Right - bounds.Left) * (bounds.Top - bounds.Bottom))
}
