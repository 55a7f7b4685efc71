// Package files holds the built-in file tools. They read through a
// workspace.View and never write: a writer returns a change set.
//
// Describing a call only resolves its paths. Whether they may be used is the
// gate's decision, and whether they exist is found out only when the call runs.
package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	// noteRoom is kept free in a result for the notes that end it.
	noteRoom = 256
	// defaultResult applies when the scope sets no bound.
	defaultResult = 32 << 10
)

// Tools returns the file tools, always in the same order.
func Tools() []tool.Tool {
	readers := []string{"read_file", "list_dir", "search_files"}
	return []tool.Tool{{
		Name:        "read_file",
		Description: "Read text, PDF, docx, xlsx or an image. offset (from 1) and limit count lines.",
		Schema:      tool.Object(pathByExample+`,"offset":{"type":"integer","minimum":0},"limit":{"type":"integer","minimum":0}`, `"path"`),
		Kin:         readers,
		Describe:    tool.Typed(describeRead),
	}, {
		Name:        "write_file",
		Description: "Create or replace a file.",
		Schema:      tool.Object(pathByExample+`,"content":{"type":"string"}`, `"path","content"`),
		Describe:    tool.Typed(describeWrite),
	}, {
		Name:        "edit_file",
		Description: "Replace the exact text old with new. old must occur once in the file.",
		Schema:      tool.Object(`"path":{"type":"string"},"old":{"type":"string"},"new":{"type":"string"}`, `"path","old","new"`),
		Describe:    tool.Typed(describeEdit),
	}, {
		Name:        "set_cells",
		Description: "Set cells of an xlsx file. cells maps an address such as B2 to a number, text, ISO date or =formula.",
		Schema:      tool.Object(`"path":{"type":"string"},"sheet":{"type":"string"},"cells":{"type":"object"}`, `"path","cells"`),
		Describe:    tool.Typed(describeSetCells),
	}, {
		Name:        "list_dir",
		Description: "List a folder (default: the workspace).",
		Schema:      tool.Object(`"path":{"type":"string"}`, ``),
		Kin:         readers,
		Describe:    tool.Typed(describeList),
	}, {
		Name:        "search_files",
		Description: "Find lines and file names that match a regular expression, under path (default: the workspace).",
		Schema:      tool.Object(`"pattern":{"type":"string"},"path":{"type":"string"}`, `"pattern"`),
		Kin:         readers,
		Describe:    tool.Typed(describeSearch),
	}, {
		Name:        "move_files",
		Description: "Move or rename files and folders. to is the full new path. Never overwrites.",
		Schema: tool.Object(`"moves":{"type":"array","items":`+
			string(tool.Object(`"from":{"type":"string"},"to":{"type":"string"}`, `"from","to"`))+`}`, `"moves"`),
		Describe: tool.Typed(describeMove),
	}}
}

// target is a resolved path within one call's scope.
type target struct {
	tool.Scope
	path layer.Path
}

// resolve takes an empty name for the workspace.
func resolve(scope tool.Scope, name string) (target, error) {
	path, err := scope.Files.Resolve(name)
	return target{scope, path}, err
}

func resolveFile(scope tool.Scope, name string) (target, error) {
	if name == "" || strings.HasSuffix(name, "/") {
		return target{}, errors.New("path must name a file, such as notes/today.md")
	}
	return resolve(scope, name)
}

// String is the path as results show it.
func (t target) String() string { return t.show(t.path.Name) }

// show gives a path on one line, relative to the workspace if it lies inside.
func (t target) show(name string) string {
	dir := t.Files.Dir()
	if name == dir {
		return "."
	}
	relative := strings.TrimPrefix(name, dir+"/")
	if strings.HasPrefix(relative+"/", "~/") {
		relative = "./" + relative
	}
	return visible.Line(relative)
}

// room is how many bytes of content a result can hold.
func (t target) room() int {
	if t.MaxResult <= 0 {
		return defaultResult - noteRoom
	}
	return max(t.MaxResult-noteRoom, t.MaxResult/2)
}

// explain words an error about the target for the model. It passes nil through.
func (t target) explain(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; list_dir shows what does", t)
	case errors.Is(err, syscall.EISDIR):
		return fmt.Errorf("%s is a folder; list_dir shows what it holds", t)
	default:
		return fmt.Errorf("%s: %w", t, err)
	}
}

func reading(paths ...layer.Path) gate.Effects {
	return gate.Effects{Declared: true, Reads: paths, Labels: gate.Private | gate.Untrusted}
}

// readAction is a call that reads the target and returns text.
func (t target) readAction(summary string, read func(context.Context) (string, error)) tool.Action {
	return tool.Action{
		Effects: reading(t.path), Summary: summary, Contained: true,
		Run: func(ctx context.Context) (tool.Result, error) {
			text, err := read(ctx)
			return tool.Result{Text: text}, t.explain(err)
		},
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// pathByExample keeps small models from making up an absolute path.
const pathByExample = `"path":{"type":"string","description":"e.g. notes.txt"}`
