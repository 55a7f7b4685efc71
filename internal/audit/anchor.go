package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"albert/internal/home"
)

// anchorSize is less than a disk sector, so rewriting the anchor in place is atomic.
const anchorSize = 320

var (
	errNoAnchor  = errors.New("is missing")
	errBadAnchor = errors.New("was changed, or was made with another key")
)

// anchor says how far the log reaches.
type anchor struct {
	// Synced is the last entry that is known to survive a power loss.
	Synced link `json:"synced"`
	// Written is the last entry, and Boot the boot in which it was written.
	Written link   `json:"written"`
	Boot    string `json:"boot"`
}

// bootID is empty where the system does not tell.
var bootID = sync.OnceValue(home.BootID)

// anchorPath lies beside the log's folder, so that it outlives the folder.
func anchorPath(dir string) string { return filepath.Clean(dir) + ".head" }

// head gives the last entry that the log must hold. Only a restart of the
// machine excuses the loss of entries that were never synced.
func (a anchor) head() link {
	if a.Boot != "" && a.Boot == bootID() {
		return a.Written
	}
	return a.Synced
}

func (k keys) encodeAnchor(a anchor) []byte {
	object, _ := json.Marshal(a) // Strings and numbers always marshal.
	body := object[:len(object)-1]
	line, _ := sign(k.anchor, append(body, bytes.Repeat([]byte(" "), anchorSize-macTrailer-len(body))...))
	return line
}

func (k keys) readAnchor(dir string) (a anchor, err error) {
	// Another process may be rewriting it, and a read is not atomic with that.
	for range 3 {
		data, err := os.ReadFile(anchorPath(dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return a, err
		}
		if len(data) == 0 {
			return a, fmt.Errorf("the anchor %s %w", anchorPath(dir), errNoAnchor)
		}
		if _, ok := authenticate(k.anchor, data); ok {
			err := json.Unmarshal(data, &a)
			return a, err
		}
	}
	return a, fmt.Errorf("the anchor %s %w", anchorPath(dir), errBadAnchor)
}

func anchorLost(err error) bool {
	return errors.Is(err, errNoAnchor) || errors.Is(err, errBadAnchor)
}
