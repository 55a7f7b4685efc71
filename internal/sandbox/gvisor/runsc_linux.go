package gvisor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"time"

	"albert/internal/sandbox"
	"albert/internal/sandbox/backends"
)

// oldestRelease is the oldest that has been seen to work. Releases are named by their date.
const oldestRelease = "20240729"

const howToInstall = "install runsc " + oldestRelease + " or later: `sudo apt install runsc` on Debian 13, " +
	"or `sudo apt install runsc/bookworm-backports` on Debian 12; then run `albert sandbox use gvisor`"

// runsc is gVisor's program, as the owner named it.
type runsc struct {
	name string

	mu      sync.Mutex
	checked os.FileInfo // the file that last passed checkRelease
}

// find returns the program's real path.
func (r *runsc) find() (string, error) {
	path, info, err := locate(r.name)
	if err != nil {
		return "", fmt.Errorf("%w: %w; %s", sandbox.ErrUnavailable, err, howToInstall)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.checked == nil || !os.SameFile(info, r.checked) || !info.ModTime().Equal(r.checked.ModTime()) {
		if err := checkRelease(path); err != nil {
			return "", fmt.Errorf("%w: %w; %s", sandbox.ErrUnavailable, err, howToInstall)
		}
		r.checked = info
	}
	return path, nil
}

func locate(program string) (path string, info os.FileInfo, err error) {
	if path, err = backends.Locate(program); err != nil {
		return "", nil, err
	}
	info, err = os.Stat(path)
	return path, info, err
}

func checkRelease(path string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	ask := exec.CommandContext(ctx, path, "--version")
	ask.Env, ask.WaitDelay = []string{}, 10*time.Second
	answer, err := ask.Output()
	if err != nil {
		return fmt.Errorf("ask %q for its version: %w", path, err)
	}
	// Its makers write release-20240729.0, and Debian 0.0~20240729.0.
	release := regexp.MustCompile(`^runsc version \S*?(20\d{6})`).FindSubmatch(answer)
	switch {
	case release == nil:
		return fmt.Errorf("%q names no release of gVisor: it said %.80q", path, answer)
	case string(release[1]) < oldestRelease:
		return fmt.Errorf("%q is release %s, which is too old", path, release[1])
	}
	return nil
}
