package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"albert/internal/change"
	"albert/internal/document"
	"albert/internal/document/office"
	"albert/internal/tool"
)

type cellsArguments struct {
	Path, Sheet string
	Cells       map[string]json.RawMessage
}

func describeSetCells(scope tool.Scope, arguments cellsArguments) (tool.Action, error) {
	file, err := resolveFile(scope, arguments.Path)
	if err != nil {
		return tool.Action{}, err
	}
	if len(arguments.Cells) == 0 {
		return tool.Action{}, errors.New(`cells is empty; give values such as {"B2": 5}`)
	}
	edit := office.Edit{Sheet: arguments.Sheet, Cells: map[string]string{}}
	for address, value := range arguments.Cells {
		if edit.Cells[address], err = asTyped(value); err != nil {
			return tool.Action{}, fmt.Errorf("%q: %w", address, err)
		}
	}
	return file.editAction(func(ctx context.Context) (tool.Result, error) { return setCells(ctx, file, edit) }), nil
}

// asTyped gives what a person would type for a JSON value.
func asTyped(value json.RawMessage) (typed string, err error) {
	switch value[0] {
	case '"', 'n':
		err = json.Unmarshal(value, &typed)
		return typed, err
	case '{', '[':
		return "", errors.New("a cell takes one number, text, true, false or null")
	}
	return strings.ToUpper(string(value)), nil
}

func setCells(ctx context.Context, file target, edit office.Edit) (_ tool.Result, err error) {
	since := change.Now() // before the read, so that no later edit is overwritten
	if edit.File, err = readWhole(file); err != nil {
		return tool.Result{}, err
	}
	edited, err := document.SetCells(ctx, edit)
	if err != nil {
		return tool.Result{}, err
	}
	text := fmt.Sprintf("Set %s in sheet %q of %s.", count(len(edit.Cells), "cell"), edited.Sheet, file)
	if edited.Stale > 0 {
		text += fmt.Sprintf(" %s may depend on them, and will have no value until a spreadsheet program opens the file.", count(edited.Stale, "formula"))
	}
	return tool.Result{Text: text, Changes: file.replacement(edited.File, since)}, nil
}
