package document

import (
	"context"

	"albert/internal/document/office"
	"albert/internal/sandbox/parser"
)

var setCells = parser.New("cells", office.SetCells)

// SetCells returns a copy of an xlsx file in which some cells have new values.
func SetCells(ctx context.Context, edit office.Edit) (office.Edited, error) {
	return run(ctx, setCells, edit.File, edit)
}
