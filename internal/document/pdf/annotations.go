package pdf

import (
	"cmp"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"

	"albert/internal/visible"
)

// annotations lists what was noted on a page and entered in its form, which its
// text leaves out.
func (f *file) annotations(page requests.Page) (string, error) {
	counted, err := f.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	hasForm := false
	for i := range counted.Count {
		got, err := f.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue
		}
		note, isField := f.note(got.Annotation)
		text.WriteString(note)
		hasForm = hasForm || isField
		_, _ = f.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: got.Annotation}) // it only frees memory
	}
	if !hasForm {
		return text.String(), nil
	}
	form, err := f.GetForm(&requests.GetForm{Page: page})
	if err != nil {
		return text.String() + remark("The form on this page cannot be read"), nil
	}
	for _, field := range form.Fields {
		text.WriteString(remark("Field " + cmp.Or(field.ToolTip, field.Name) + ": " + valueOf(field)))
	}
	return text.String(), nil
}

func (f *file) note(annotation references.FPDF_ANNOTATION) (text string, isField bool) {
	kind, err := f.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation})
	if err != nil || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_LINK || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_POPUP {
		return "", false
	}
	if got, err := f.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: "Contents"}); err == nil && got.Value != "" {
		text = remark("Note: " + got.Value)
	}
	return text, kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_WIDGET
}

func valueOf(field responses.FormField) string {
	switch {
	case field.Value != nil && *field.Value != "":
		return *field.Value
	case field.IsChecked == nil:
		return strings.Join(field.Values, ", ")
	case *field.IsChecked:
		return "checked"
	}
	return "not checked"
}

func remark(text string) string { return "[" + visible.Squeeze(text) + "]\n" }
