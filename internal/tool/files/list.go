package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
	"albert/internal/tool"
	"albert/internal/visible"
	"albert/internal/wording"
)

type listArguments struct{ Path string }

func describeList(scope tool.Scope, arguments listArguments) (tool.Action, error) {
	dir, err := resolve(scope, arguments.Path)
	if err != nil {
		return tool.Action{}, err
	}
	return dir.readAction(dir.String(), func(context.Context) (string, error) { return list(dir) }), nil
}

func list(dir target) (string, error) {
	opened, err := dir.Files.Open(dir.path)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	entries, err := opened.ReadDir(-1)
	if errors.Is(err, syscall.ENOTDIR) {
		return "", errors.New("it is a file; read_file shows its content")
	}
	if err != nil {
		return "", err
	}
	dir.Files = dir.Files.Frozen()
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return dir.Files.Of(filepath.Join(dir.path.Name, entry.Name())).Layer == layer.Hidden
	})
	if len(entries) == 0 {
		return "[The folder is empty.]", nil
	}
	slices.SortFunc(entries, foldersFirst)
	var out strings.Builder
	for i, entry := range entries {
		line := visible.Line(entry.Name()) + detail(dir, opened, entry) + "\n"
		if out.Len()+len(line) > dir.room() {
			fmt.Fprintf(&out, "[%d more not shown. Find them by name with search_files or a shell command.]", len(entries)-i)
			break
		}
		out.WriteString(line)
	}
	return out.String(), nil
}

func foldersFirst(a, b fs.DirEntry) int {
	switch {
	case a.IsDir() == b.IsDir():
		return strings.Compare(a.Name(), b.Name())
	case a.IsDir():
		return -1
	default:
		return 1
	}
}

func detail(dir target, opened *os.File, entry fs.DirEntry) string {
	var stat unix.Stat_t
	switch {
	case entry.IsDir():
		return "/"
	case entry.Type()&fs.ModeSymlink != 0:
		return " (link)"
	case !entry.Type().IsRegular():
		return " (special file)"
	case dir.Files.Masked(filepath.Join(dir.path.Name, entry.Name())):
		return " (guarded by a rule)"
	case unix.Fstatat(int(opened.Fd()), entry.Name(), &stat, unix.AT_SYMLINK_NOFOLLOW) != nil:
		return ""
	default:
		return " (" + wording.Size(stat.Size) + ")"
	}
}
