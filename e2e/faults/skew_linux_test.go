package faults

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	. "albert/internal/alberttest"
)

const day = 24 * time.Hour

var buildSkewed = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Bin, "skewed")
	if _, err := os.Stat(dir); err == nil {
		return dir, nil // the test that started this one built it
	}
	output, err := exec.Command("go", "build", "-ldflags=-s -checklinkname=0", "-o", filepath.Join(dir, "albert"), "./testdata/skewed").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return dir, os.Link(filepath.Join(Bin, "albert-forensics"), filepath.Join(dir, "albert-forensics"))
})

func skewedBin(t *testing.T) string {
	if runtime.GOARCH != "amd64" {
		t.Skip("the clock that a test can set is written for amd64")
	}
	dir, err := buildSkewed()
	Must(t, err)
	return dir
}

// skew gives an installation a wall clock of its own. set puts that ahead of the
// machine's, at once for every process.
func skew(t *testing.T, a *Albert) (set func(ahead time.Duration)) {
	file, err := os.Create(filepath.Join(t.TempDir(), "skew"))
	Must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	a.Bin, a.Env = skewedBin(t), append(a.Env, "SKEW_FILE="+file.Name())
	set = func(ahead time.Duration) {
		_, err := file.WriteAt(binary.NativeEndian.AppendUint64(nil, uint64(ahead/time.Second)), 0)
		Must(t, err)
	}
	set(0)
	return set
}

// addUptime has that much time pass for an installation, and not on its wall clock.
func addUptime(a *Albert, passed time.Duration) { tellSkewed(a, ".uptime", passed.String()) }

// setBoot gives the machine that boot id, for the processes that start from now on.
func setBoot(a *Albert, id string) { tellSkewed(a, ".boot", id) }

func tellSkewed(a *Albert, suffix, text string) {
	for _, variable := range a.Env {
		if path, found := strings.CutPrefix(variable, "SKEW_FILE="); found {
			Must(a.T, os.WriteFile(path+suffix, []byte(text), 0o600))
		}
	}
}
