package jail

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"albert/internal/home"
	"albert/internal/sandbox/namespaces"
)

// The entries of a run's folder.
const (
	lockFile    = "lock"
	planFile    = "plan"
	startedFile = "started" // there once the program may have written something
	workFolder  = "work"
)

// Run is the folder that holds a run's work until it lands or is discarded.
type Run struct {
	ID        string
	home, dir string
	unlock    func()
}

func runsDir(albertHome string) string { return filepath.Join(albertHome, home.Jail, "runs") }

// Find names a run's folder, without claiming it.
func Find(albertHome, id string) (*Run, error) {
	albertHome, err := filepath.EvalSymlinks(albertHome)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(runsDir(albertHome), id)
	if id == "" || strings.ContainsAny(id, "./") || !home.IsFolder(dir) {
		return nil, fmt.Errorf("no work is kept under %q; `albert jail` lists what is", id)
	}
	return &Run{ID: id, home: albertHome, dir: dir}, nil
}

// Claim is Find for the one process that may use the run, until Release.
func Claim(albertHome, id string) (*Run, error) {
	r, err := Find(albertHome, id)
	if err != nil {
		return nil, err
	}
	if r.unlock, err = home.TryLock(filepath.Join(r.dir, lockFile)); errors.Is(err, home.ErrLocked) {
		return nil, fmt.Errorf("another `albert jail` is using the run %s", id)
	}
	return r, err
}

// New makes and claims a run.
func New(albertHome string) (*Run, error) {
	id := home.NewID()
	if err := os.MkdirAll(filepath.Join(runsDir(albertHome), id, workFolder), 0o700); err != nil {
		return nil, home.WriteError("the jail's folder", err)
	}
	return Claim(albertHome, id)
}

// Kept claims the runs that were started and that no process is using.
func Kept(albertHome string) (runs []*Run) {
	entries, _ := os.ReadDir(runsDir(albertHome)) // there is no folder before the first run
	for _, entry := range entries {
		if r, err := Find(albertHome, entry.Name()); err != nil || !r.Started() {
			continue
		}
		if r, err := Claim(albertHome, entry.Name()); err == nil {
			runs = append(runs, r)
		}
	}
	return runs
}

// Started reports whether the run's program may have written something.
func (r *Run) Started() bool {
	_, err := os.Stat(filepath.Join(r.dir, startedFile))
	return err == nil
}

// HoldsWork reports whether the run's program, which is gone, changed anything.
// Work that cannot be read counts, so that it is never dropped unseen.
func (r *Run) HoldsWork() bool {
	if !r.Started() {
		return false
	}
	plan, err := r.Plan()
	if err != nil {
		return true
	}
	set, release, err := namespaces.ReadLasting(plan.Spec, plan.Since)
	if err != nil {
		return true
	}
	defer release()
	return len(set.Changes) > 0
}

// Work is the folder that holds the files that the program wrote.
func (r *Run) Work() string { return filepath.Join(r.dir, workFolder) }

// Release gives up the claim, and leaves the work where it is.
func (r *Run) Release() { r.unlock() }

// Discard removes the run. One that is half removed is never offered.
func (r *Run) Discard() error {
	if err := os.RemoveAll(filepath.Join(r.dir, startedFile)); err != nil {
		return err
	}
	// The overlay and the program may both have left folders that cannot be entered.
	_ = filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what stays
		}
		return nil
	})
	return os.RemoveAll(r.dir)
}

// save uses gob, because JSON would alter a name that is not UTF-8, and so unmask it.
func (r *Run) save(plan Plan) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(plan); err != nil {
		return err
	}
	return home.WriteFile(filepath.Join(r.dir, planFile), data.Bytes())
}

// Plan reads what the orchestrator planned.
func (r *Run) Plan() (plan Plan, err error) {
	data, err := os.ReadFile(filepath.Join(r.dir, planFile))
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&plan)
	}
	if err != nil {
		return Plan{}, fmt.Errorf("read the plan of the run %s: %w", r.ID, err)
	}
	plan.Spec.Lasting.Work = r.Work()
	return plan, nil
}
