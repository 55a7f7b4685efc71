package pin

import (
	"os"
	"path/filepath"
	"testing"

	. "albert/internal/home/hometest"
)

func TestANameSwappedForALinkCopiesNoHiddenFile(t *testing.T) {
	for swapped, target := range map[string]string{"notes": "keys/decoy", "docs": "keys"} {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		Must(t, err)
		for _, name := range []string{"notes", "docs/a", "keys/decoy"} {
			Must(t, os.MkdirAll(filepath.Dir(dir+"/"+name), 0o700))
			Must(t, os.WriteFile(dir+"/"+name, nil, 0o600))
		}
		_, err = Store{t.TempDir()}.Add(t.Context(), Source{Path: dir, MaxFiles: 10, MaxBytes: 10, Hidden: func(name string) bool {
			if name == dir+"/"+swapped {
				Must(t, os.RemoveAll(name))
				Must(t, os.Symlink(target, name))
			}
			return name == dir+"/keys"
		}})
		WantError(t, err, swapped+" was replaced")
	}
}

func TestAFolderAboveTheSourceMayNotHaveBecomeALink(t *testing.T) {
	outside, link := t.TempDir(), t.TempDir()+"/skills"
	Must(t, os.Mkdir(outside+"/one", 0o700))
	Must(t, os.Symlink(outside, link))
	_, err := Store{t.TempDir()}.Add(t.Context(), Source{Path: link + "/one", MaxFiles: 10, Hidden: func(string) bool { return false }})
	WantError(t, err, "was replaced")
}
