package files

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"albert/internal/change"
	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/tool"
	"albert/internal/workspace"
)

type writeArguments struct{ Path, Content string }

func describeWrite(scope tool.Scope, arguments writeArguments) (tool.Action, error) {
	file, err := resolveFile(scope, arguments.Path)
	if err != nil {
		return tool.Action{}, err
	}
	return tool.Action{
		Effects: gate.Effects{Declared: true, Writes: []layer.Path{file.path}, Undoable: true},
		Summary: file.String(), Contained: true,
		Run: func(context.Context) (tool.Result, error) {
			if err := file.refuseHidden(); err != nil {
				return tool.Result{}, err
			}
			return tool.Result{
				Text:    fmt.Sprintf("Wrote %s to %s.", count(len(arguments.Content), "byte"), file),
				Changes: file.replacement([]byte(arguments.Content), change.Now()),
			}, nil
		},
	}, nil
}

func (t target) refuseHidden() error {
	if t.path.Layer == layer.Hidden || t.Files.Of(t.path.Name).Layer == layer.Hidden {
		return t.explain(workspace.ErrHidden)
	}
	return nil
}

// replacement is the change set that gives the target this content.
func (t target) replacement(content []byte, since time.Time) change.Set {
	return change.Set{Since: since, Changes: []change.Change{{
		Op: change.Write, Path: t.path.Name, Size: int64(len(content)),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil },
	}}}
}
