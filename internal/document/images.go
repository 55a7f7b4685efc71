package document

import (
	"context"

	"albert/internal/document/pdf"
	"albert/internal/document/picture"
	"albert/internal/model"
	"albert/internal/sandbox/parser"
)

type drawing struct {
	File  []byte
	Pages []int
}

var (
	preparePicture = parser.New("picture", picture.Prepare)
	drawPages      = parser.New("pdf pages", func(in drawing) ([]model.Image, error) { return pdf.Draw(in.File, in.Pages) })
)

// Look turns a picture into one that models take: upright, small, and with no metadata.
func Look(ctx context.Context, data []byte) (picture.Prepared, error) {
	return run(ctx, preparePicture, data, data)
}

// Draw gives pictures of the pages of a PDF, which count from 1.
func Draw(ctx context.Context, data []byte, pages []int) ([]model.Image, error) {
	return run(ctx, drawPages, data, drawing{data, pages})
}
