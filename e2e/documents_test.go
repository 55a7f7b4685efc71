package e2e

import (
	"bytes"
	"encoding/base64"
	"image/jpeg"
	"os"
	"regexp"
	"strings"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

// addDocument copies a test document into the workspace, and returns its content.
func addDocument(a *Albert, name string) string {
	a.T.Helper()
	content, err := os.ReadFile("../internal/document/testdata/" + name)
	Must(a.T, err)
	a.Write(name, string(content))
	return string(content)
}

func imagesSent(a *Albert) [][]string {
	return regexp.MustCompile(`data:image/\w+;base64,([^"]+)`).FindAllStringSubmatch(string(lastRequest(a).Body), -1)
}

func TestDocumentsAreReadAndBadOnesFailClearly(t *testing.T) {
	a := start(t)
	a.Write("saved page.pdf", "<html>Please log in</html>")
	a.Write("cut.docx", addDocument(a, "lease.docx")[:5000])
	addDocument(a, "lease.pdf")
	addDocument(a, "locked.xlsx")
	turn := a.Ask(read("lease.pdf"), Use("read_file", "path", "lease.docx", "offset", 3, "limit", 2), read("saved page.pdf"), read("cut.docx"), read("locked.xlsx"))
	WantOutcomes(t, turn, "done done done failed failed")
	WantIn(t, a.Heard(modeltest.Agent), "The rent is €1,250 a month", "Keep no cats.", "Lines 3-4 of 9 lines. To go on, use offset=5.",
		"Please log in", "cut.docx: it is damaged", "locked.xlsx: it is protected by a password")
}

func TestCellsAreSetWithNoQuestionAndUndone(t *testing.T) {
	a := start(t)
	original := addDocument(a, "budget.xlsx")
	turn := a.Ask(
		Use("set_cells", "path", "budget.xlsx", "sheet", "Budget", "cells", map[string]any{"C2": 2000, "B2": "2027-01-05", "A3": nil, "F2": true}),
		Use("set_cells", "path", "budget.xlsx", "sheet", "Budget", "cells", map[string]any{"A1": "lost", "B7": 1}),
		read("budget.xlsx"),
	)
	WantOutcomes(t, turn, "done failed done")
	WantIn(t, a.Heard(modeltest.Agent), "3 formulas may depend on them")
	WantIn(t, lastHeard(a), "A1: Item", "B2: 05/01/2027 (2027-01-05) | C2: $2,000.00 | D2: 2 | E2: (not calculated) [=C2*D2] | F2: TRUE\nB3:")
	a.Run("undo")
	Want(t, "the file is back", a.Read("budget.xlsx") == original, true)
}

func TestScannedPagesReachTheModelAFewAtATime(t *testing.T) {
	a := start(t)
	addDocument(a, "scans.pdf")
	WantOutcomes(t, a.Ask(read("scans.pdf")), "done")
	WantIn(t, a.Heard(modeltest.Agent), "[Field surname: Lovelace]", "[Field resident: checked]", "[Page 5 of 6 is a picture]", "use offset=10")
	images := imagesSent(a)
	if len(images) != 4 {
		t.Fatalf("%d images were sent", len(images))
	}
	page, err := jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(images[0][1])))
	Must(t, err)
	paper, _, _, _ := page.At(600, 800).RGBA()
	ink, _, _, _ := page.At(600, 1500).RGBA()
	Want(t, "the page is white with a black foot", page.Bounds().Dy() == 1568 && paper > 0xf000 && ink < 0x1000, true)
}

func TestAModelThatRefusesImagesIsToldAndGoesOn(t *testing.T) {
	a := start(t)
	addDocument(a, "sideways.jpg")
	a.Model.Handle(modeltest.Agent, func(r modeltest.Request) modeltest.Reply {
		switch {
		case bytes.Contains(r.Body, []byte("image_url")):
			return modeltest.Reply{Status: 500, Text: "image input is not supported"}
		case len(r.Messages) == 1:
			return read("sideways.jpg")
		}
		return modeltest.Reply{Text: "I cannot see it."}
	})
	turn := a.Ask()
	Want(t, "the reply", turn.Reply, "I cannot see it.")
	WantIn(t, lastHeard(a), "JPEG image of 20 by 40 pixels", "did not accept it")
	Want(t, "the next reply", a.Continue(turn).Reply, "I cannot see it.")
}
