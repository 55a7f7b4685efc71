package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"albert/internal/document"
	"albert/internal/document/pdf"
	"albert/internal/model"
	"albert/internal/tool"
)

// scansAtOnce is how many scanned pages one call shows.
const scansAtOnce = 4

func readPicture(ctx context.Context, content []byte) (tool.Result, error) {
	picture, err := document.Look(ctx, content)
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{
		Text:   fmt.Sprintf("[A %s image of %d by %d pixels.]", strings.ToUpper(picture.Format), picture.Width, picture.Height),
		Images: []model.Image{picture.Image},
	}, nil
}

// readDocument pages through a document's text, and adds the scans among those lines.
func readDocument(ctx context.Context, file target, content []byte, first, limit int) (tool.Result, error) {
	parsed, err := document.Read(ctx, file.path.Name, content)
	if errors.Is(err, document.ErrFormat) {
		err = binaryError(int64(len(content)))
	}
	if err != nil {
		return tool.Result{}, err
	}
	scans := slices.DeleteFunc(slices.Clone(parsed.Scans), func(scan pdf.Scan) bool { return scan.Line < first })
	if len(scans) > scansAtOnce {
		if before := scans[scansAtOnce].Line - first; limit == 0 || before < limit {
			limit = before
		}
		scans = scans[:scansAtOnce]
	}
	p := page{first: first, whole: count(strings.Count(parsed.Text, "\n"), "line")}
	lines := bufio.NewReader(strings.NewReader(parsed.Text))
	if err := p.read(ctx, lines, limit, file.room()); err != nil {
		return tool.Result{}, err
	}
	var pages []int
	for _, scan := range scans {
		if scan.Line < first+p.lines {
			pages = append(pages, scan.Page)
		}
	}
	result := tool.Result{Text: p.String()}
	if len(pages) > 0 {
		result.Images, err = document.Draw(ctx, content, pages)
	}
	return result, err
}
