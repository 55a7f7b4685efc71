package change

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"

	"albert/internal/home"
)

// Callers tell these apart with errors.Is. After any error but ErrPartial, the
// owner's files are as they were.
var (
	// ErrRefused means that the request may never be carried out.
	ErrRefused = errors.New("refused")
	// ErrConflict means that the files are not as the request expects.
	ErrConflict = errors.New("conflict")
	// ErrNotFound means that no such change or proposal is kept.
	ErrNotFound = errors.New("not found")
	// ErrPartial means that a set failed and could not be taken back in full.
	ErrPartial = errors.New("some files were left changed")
)

const unchanged = "; no file was changed"

// cause is an error's text without its promise that nothing changed.
func cause(err error) string { return strings.Replace(err.Error(), unchanged, "", 1) }

func refused(format string, arguments ...any) error {
	return fmt.Errorf("%w: %s; no file was changed", ErrRefused, fmt.Sprintf(format, arguments...))
}

func conflict(format string, arguments ...any) error {
	return fmt.Errorf("%w: %s; no file was changed", ErrConflict, fmt.Sprintf(format, arguments...))
}

func edited(path string) error {
	return conflict("%q was changed in the meantime, and that edit would be lost", path)
}

// failure explains an error from the file system.
func failure(path string, err error) error {
	if below, ok := errors.AsType[memberError](err); ok {
		path, err = path+below.rest, below.error
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	switch {
	case absent(err), errors.Is(err, unix.EEXIST), errors.Is(err, unix.ELOOP), errors.Is(err, errContentChanged):
		return edited(path)
	case home.DiskFull(err):
		return fmt.Errorf("write %q: %w; no file was changed: free some space and try again", path, err)
	case errors.Is(err, unix.EXDEV):
		return refused("%q is on another file system, and a move never copies", path)
	default:
		return fmt.Errorf("%q: %w; no file was changed", path, err)
	}
}
