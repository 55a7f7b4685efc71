package pdf

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/requests"
	"github.com/tetratelabs/wazero"

	"albert/internal/home/hometest"
)

func onePage(content, annotations string) []byte {
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[]>>>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Annots[%s]
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>`, annotations, len(content), content)
}

// PDFium parses the file. This tries what is made of its characters and their places.
func FuzzAPageIsLaidOutWithinBounds(f *testing.F) {
	f.Add(`BT /F 12 Tf 50 700 Td (Rent) Tj 300 0 Td (1,250.00) Tj 0 -14 Td (re-) Tj 0 -14 Td (fund\033) Tj ET`, `<</Subtype/Text/Rect[0 0 9 9]/Contents(a\nb)>>`)
	f.Add(`BT /F 12 Tf 100000000000000000000.0 Tw (a b) Tj ET`, "")
	f.Add(`0 0 9 9 re f`, "")
	engine := hometest.Value(open(onePage("", ""), wazero.NewRuntimeConfigInterpreter()))
	f.Fuzz(func(t *testing.T, content, annotations string) {
		opened, err := load(engine.Pdfium, onePage(content, annotations))
		if err != nil {
			return
		}
		defer opened.FPDF_CloseDocument(&requests.FPDF_CloseDocument{Document: opened.document}) //nolint:errcheck // it only frees memory
		text, scans := opened.allText()
		if !utf8.ValidString(text) || strings.Contains(text, strings.Repeat(" ", maxColumn+1)) || opened.pages > 0 && !strings.HasPrefix(text, "[Page 1 of ") {
			t.Fatalf("got %.500q", text)
		}
		for _, scan := range scans {
			if line := strings.Split(text, "\n")[scan.Line-1]; line != fmt.Sprintf("[Page %d of %d is a picture]", scan.Page, opened.pages) {
				t.Errorf("%v stands for %q", scan, line)
			}
		}
	})
}
