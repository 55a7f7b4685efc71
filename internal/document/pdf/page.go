package pdf

import (
	"cmp"
	"fmt"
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
	return out.String() + f.fields(page), err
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
	text := line[0].text
	for i, w := range line[1:] {
		before, start := f.box(page, line[i].last), f.box(page, w.first)
		spaces := 1
		if height := math.Abs(float64(start.Top - start.Bottom)); height > 0 && float64(start.Left-before.Right) > height {
			spaces = max(min(int(start.Left/columnPoints), maxColumn)-utf8.RuneCountInString(text), 2)
		}
		text += strings.Repeat(" ", spaces) + w.text
	}
	return text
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

// fields lists what was entered in a form and what was noted on the page, which
// its text leaves out.
func (f *file) fields(page requests.Page) string {
	counted, err := f.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	var out strings.Builder
	for i := 0; err == nil && i < counted.Count; i++ {
		if note, err := f.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i}); err == nil {
			out.WriteString(f.annotation(note.Annotation))
			_, _ = f.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: note.Annotation}) // it only frees memory
		}
	}
	return out.String()
}

func (f *file) annotation(note references.FPDF_ANNOTATION) string {
	kind, err := f.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: note})
	if err != nil || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_LINK || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_POPUP {
		return ""
	}
	if kind.Subtype != enums.FPDF_ANNOT_SUBTYPE_WIDGET {
		if text := f.entry(note, "Contents"); text != "" {
			return fmt.Sprintf("[Note: %s]\n", text)
		}
		return ""
	}
	field := note
	if parent, err := f.FPDFAnnot_GetLinkedAnnot(&requests.FPDFAnnot_GetLinkedAnnot{Annotation: note, Key: "Parent"}); err == nil && f.entry(note, "T") == "" {
		field = parent.LinkedAnnotation
	}
	return fmt.Sprintf("[Field %s: %s]\n", f.entry(field, "T"), cmp.Or(f.entry(field, "V"), f.entry(note, "AS")))
}

func (f *file) entry(note references.FPDF_ANNOTATION, key string) string {
	got, err := f.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: note, Key: key})
	if err != nil {
		return ""
	}
	return strings.Join(strings.Fields(got.Value), " ")
}
