package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"albert/internal/change"
	"albert/internal/tool"
	"albert/internal/wording"
)

type editArguments struct{ Path, Old, New string }

func describeEdit(scope tool.Scope, arguments editArguments) (tool.Action, error) {
	file, err := resolveFile(scope, arguments.Path)
	switch {
	case err != nil:
		return tool.Action{}, err
	case arguments.Old == "":
		return tool.Action{}, errors.New("old is empty; give the text to replace, or use write_file for a whole file")
	case arguments.Old == arguments.New:
		return tool.Action{}, errors.New("old and new are the same, so nothing would change")
	}
	return file.editAction(func(context.Context) (tool.Result, error) { return edit(file, arguments) }), nil
}

// editAction is a call that reads the target and returns a change to it.
func (t target) editAction(edit func(context.Context) (tool.Result, error)) tool.Action {
	effects := reading(t.path)
	effects.Writes, effects.Undoable = effects.Reads, true
	return tool.Action{
		Effects: effects, Summary: t.String(), Contained: true,
		Run: func(ctx context.Context) (tool.Result, error) {
			result, err := edit(ctx)
			return result, t.explain(err)
		},
	}
}

func edit(file target, arguments editArguments) (tool.Result, error) {
	since := change.Now() // before the read, so that no later edit is overwritten
	content, err := readWhole(file)
	if err != nil {
		return tool.Result{}, err
	}
	text, ok := asText(content)
	if !ok {
		return tool.Result{}, binaryError(int64(len(content)))
	}
	edited, line, err := replaceOnce(text, []byte(arguments.Old), []byte(arguments.New))
	if err != nil {
		return tool.Result{}, err
	}
	if wide := utf16Of(content); wide != nil {
		if again, err := wide.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, content) {
			return tool.Result{}, errors.New("it holds broken UTF-16, which an edit would alter; write_file can replace the whole file")
		}
		if edited, err = wide.NewEncoder().Bytes(edited); err != nil {
			return tool.Result{}, err
		}
	}
	return tool.Result{Text: fmt.Sprintf("Edited %s at line %d.", file, line), Changes: file.replacement(edited, since)}, nil
}

func readWhole(file target) ([]byte, error) {
	opened, err := file.Files.Open(file.path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxWholeBytes {
		return nil, fmt.Errorf("at %s it is too large to edit: the limit is %d MiB; use a shell command such as sed", wording.Size(info.Size()), maxWholeBytes>>20)
	}
	return readExactly(opened, info.Size())
}

func readExactly(file io.Reader, size int64) ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, size+1)); err != nil {
		return nil, err
	}
	if int64(content.Len()) != size {
		return nil, errors.New("it changed while it was being read; try again")
	}
	return content.Bytes(), nil
}
