package forensics

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"albert/internal/quarantine"
)

// record is one piece of evidence.
type record struct {
	ID string `json:"id"`
	quarantine.Evidence
}

// listIDs makes the folder readable for just as long as it takes to open it.
func listIDs(folder, extension string) ([]string, error) {
	dir, err := os.Open(folder)
	if errors.Is(err, fs.ErrPermission) && os.Chmod(folder, quarantine.FolderMode|0o400) == nil {
		dir, err = os.Open(folder)
		err = errors.Join(err, os.Chmod(folder, quarantine.FolderMode))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; set ALBERT_HOME to the folder that holds the quarantine", err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	var ids []string
	for _, name := range names {
		if id, complete := strings.CutSuffix(name, extension); complete {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func readRecord(folder, id string, key age.Identity) (record, error) {
	r := record{ID: id}
	// Not os.OpenInRoot, which needs to read the folder.
	file, err := os.Open(filepath.Join(folder, filepath.Base(id)+quarantine.Extension))
	if err != nil {
		return r, fmt.Errorf("%w; `albert-forensics list` shows the ids", err)
	}
	defer file.Close()
	plain, err := age.Decrypt(file, key)
	if _, wrongKey := errors.AsType[*age.NoIdentityMatchError](err); wrongKey {
		return r, fmt.Errorf("evidence %s was encrypted to another key; pass that key with --key FILE", id)
	}
	var data []byte
	if err == nil {
		data, err = io.ReadAll(plain)
	}
	if err == nil {
		err = json.Unmarshal(data, &r.Evidence)
	}
	if err != nil {
		return r, fmt.Errorf("evidence %s is damaged or was altered: %w", id, err)
	}
	return r, nil
}
