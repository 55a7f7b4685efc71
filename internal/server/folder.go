package server

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"albert/api"
	"albert/internal/setup"
)

// realFolder resolves a folder that the owner typed, or says what is wrong with it.
func realFolder(typed string) (string, error) {
	path := typed
	if strings.HasPrefix(typed+"/", "~/") {
		user, err := setup.UserHome()
		if err != nil {
			return "", err
		}
		path = user + typed[1:]
	}
	if !filepath.IsAbs(path) {
		return "", api.Invalid("%q is not a whole path; start it with / or ~/", typed)
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", api.Invalid("the folder %q does not exist; check its spelling", typed)
	case err != nil:
		return "", api.Invalid("the folder %q cannot be opened: %v", typed, errors.Unwrap(err))
	case !info.IsDir():
		return "", api.Invalid("%q is a file; name the folder that holds it", typed)
	}
	return filepath.EvalSymlinks(path)
}
