// Package pdf reads PDF files with PDFium, built as WebAssembly. It is for a
// confined process that ends after one file, and so it frees only pages.
package pdf

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"albert/internal/document/picture"
	"albert/internal/model"
)

const (
	maxPages = 10_000
	// Compiling PDFium takes as long as interpreting it for about this many
	// pages, or for this many bytes of drawings.
	interpretedPages = 12
	interpretedBytes = 1 << 20
	memoryPages      = 768 << 20 >> 16
)

// Scan is a page that is a picture, and the line of the text that stands for it.
type Scan struct{ Page, Line int }

type file struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
}

func open(data []byte, engine wazero.RuntimeConfig) (*file, error) {
	pool, err := webassembly.Init(webassembly.Config{
		MaxTotal: 1, Stdout: io.Discard, Stderr: io.Discard,
		FSConfig:      wazero.NewFSConfig(), // without one, it mounts the root folder
		RuntimeConfig: engine.WithMemoryLimitPages(memoryPages).WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling),
	})
	if err != nil {
		return nil, err
	}
	instance, err := pool.GetInstance(time.Minute)
	if err != nil {
		return nil, err
	}
	return load(instance, data)
}

func load(instance pdfium.Pdfium, data []byte) (*file, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return nil, errors.New("the PDF is protected by a password; save a copy with none")
	case err != nil:
		return nil, errors.New("the PDF is damaged or incomplete; get a new copy")
	}
	counted, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, err
	}
	if counted.PageCount > maxPages {
		return nil, fmt.Errorf("the PDF has %d pages, and the limit is %d; split it", counted.PageCount, maxPages)
	}
	return &file{instance, opened.Document, counted.PageCount}, nil
}

// page counts from 1. Using one page frees the one before.
func (f *file) page(number int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: number - 1}}
}

func openForText(data []byte) (*file, error) {
	if len(data) <= interpretedBytes {
		f, err := open(data, wazero.NewRuntimeConfigInterpreter())
		if err != nil || f.pages <= interpretedPages {
			return f, err
		}
	}
	return open(data, wazero.NewRuntimeConfig())
}

// Text gives each page under a line with its number.
func Text(data []byte) (string, []Scan, error) {
	f, err := openForText(data)
	if err != nil {
		return "", nil, err
	}
	text, scans := f.allText()
	return text, scans, nil
}

func (f *file) allText() (string, []Scan) {
	var out strings.Builder
	var scans []Scan
	for number, line := 1, 1; number <= f.pages; number++ {
		text, err := f.text(f.page(number))
		state := ""
		switch {
		case err != nil:
			state = " is damaged and cannot be read"
		case f.isScan(f.page(number), text):
			state, scans = " is a picture", append(scans, Scan{number, line})
		case text == "": // PDFium also gives a blank page for one that is missing
			state = " is blank or damaged"
		}
		fmt.Fprintf(&out, "[Page %d of %d%s]\n%s", number, f.pages, state, text)
		line += 1 + strings.Count(text, "\n")
	}
	return out.String(), scans
}

// isScan allows for the few words that a scanner stamps on a page.
func (f *file) isScan(page requests.Page, text string) bool {
	const stampWords, stampObjects = 20, 50
	if len(strings.Fields(text)) > stampWords {
		return false
	}
	objects, err := f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil || text == "" {
		return err == nil && objects.Count > 0
	}
	size, err := f.GetPageSize(&requests.GetPageSize{Page: page})
	for i := 0; err == nil && i < min(objects.Count, stampObjects); i++ {
		if f.pictureArea(page, i) > size.Width*size.Height/3 {
			return true
		}
	}
	return false
}

// Draw renders pages, which count from 1.
func Draw(data []byte, pages []int) ([]model.Image, error) {
	f, err := open(data, wazero.NewRuntimeConfig())
	if err != nil {
		return nil, err
	}
	images := make([]model.Image, len(pages))
	for i, number := range pages {
		drawn, err := f.RenderPageInPixels(&requests.RenderPageInPixels{Page: f.page(number), Width: picture.LongestSide, Height: picture.LongestSide})
		if err != nil {
			return nil, fmt.Errorf("page %d cannot be drawn: %w", number, err)
		}
		if images[i], err = picture.Encode(drawn.Result.RenderedImage, false); err != nil {
			return nil, err
		}
		drawn.Cleanup()
	}
	return images, nil
}
