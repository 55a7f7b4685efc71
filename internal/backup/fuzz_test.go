package backup

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/home"
	"albert/internal/home/hometest"
)

// archiveOf reads lines of "TYPE NAME TARGET", as a mutated archive would only
// fail its checksums. No name or target can reach above the test's own folder.
func archiveOf(script string) *tar.Reader {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for line := range strings.Lines(script) {
		words := append(strings.Fields(line), "0", "", "")
		if strings.Count(script, "..") <= 4 && !strings.Contains(line, " /") {
			_ = writer.WriteHeader(&tar.Header{Typeflag: words[0][0], Name: words[1], Linkname: words[2], Mode: 0o7777}) // some cannot be written
		}
	}
	return tar.NewReader(&archive)
}

func FuzzAnArchiveWritesOnlyPrivateFilesInItsFolder(f *testing.F) {
	deep := fmt.Sprintf("5 %s\n5 %[1]s/k\n5 %[1]s/k/h\n", home.Pinned)
	for _, seed := range []string{
		"0 " + home.Config, "0 ../x", "2 " + home.Config + " ../x", "6 " + home.Store, "5 " + home.Changes + "\n0 " + home.Changes + "/pending",
		deep + "2 " + home.Pinned + "/k/h/l ../../../..\n0 " + home.Pinned + "/k/h/l/x",
		deep + "2 " + home.Pinned + "/k/h/l ../../../../x\n0 " + home.Pinned + "/k/h/l",
		deep + "0 " + home.Pinned + "/k/h/a\n1 " + home.Pinned + "/k/h/b " + home.Pinned + "/k/h/a",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		top := t.TempDir()
		stage := filepath.Join(top, "1/2/3/stage")
		hometest.Must(t, os.MkdirAll(stage, 0o700))
		root := hometest.Value(os.OpenRoot(stage))
		defer root.Close()
		refusal := (&unpacker{archive: archiveOf(script), root: root, folders: map[string]bool{".": true}}).extractAll()
		hometest.Must(t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
			if err != nil || strings.HasPrefix(stage+"/", path+"/") {
				return err
			}
			name, inside := strings.CutPrefix(path, stage+"/")
			pinnedLink := info.Mode().Type() == fs.ModeSymlink && strings.HasPrefix(name, home.Pinned+"/") && strings.Count(name, "/") > 2
			if !inside || !pinnedLink && info.Mode()&^(fs.ModeDir|0o700) != 0 {
				t.Errorf("it made %s, %v (%v)", path, info.Mode(), refusal)
			}
			return nil
		}))
	})
}
