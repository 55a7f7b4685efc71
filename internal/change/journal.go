package change

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"albert/internal/home"
)

// Journal lands change sets and keeps their undo records and the proposals.
// It is safe for concurrent use, by one process at a time.
type Journal struct {
	// Settle, if set before use, gives the time by which records are old enough to drop.
	Settle func(now time.Time) time.Time

	dir   string
	quota int64
	now   func() time.Time
	boot  func() string
	// try runs one write to the disk. Tests make it fail.
	try func(write func() error) error

	mu     sync.Mutex // guards the files, and the fields below
	closed bool
	loaded bool
	// records, copies and proposals are oldest first.
	records, copies, proposals []label
	latestPast, everyPast      past
	recent                     recentTurns
	warnings                   []string
	damaged                    map[label]bool

	// These are read without mu.
	waiting atomic.Pointer[int]
	percent atomic.Int64
}

// Open opens the journal in dir, and rolls back a set that a crash left half
// landed. quota bounds the bytes kept for undo, and again those for proposals.
func Open(dir string, quota int64) (*Journal, error) {
	j := &Journal{
		dir: dir, quota: quota, now: time.Now, boot: sync.OnceValue(home.BootID), // with none, every crash counts as a power loss
		try:     func(write func() error) error { return write() },
		damaged: map[label]bool{},
	}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = j.resume()
	}
	if err != nil {
		return nil, fmt.Errorf("open the undo journal: %w", err)
	}
	return j, nil
}

// Close waits for a set that is landing, and lets no other begin.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closed = true
	return nil
}

// Warnings returns, once, what the owner has to tidy by hand: a file that a
// rollback could not put back, or a spare file that could not be removed.
func (j *Journal) Warnings() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	warnings := j.warnings
	j.warnings = nil
	return warnings
}

func (j *Journal) warn(err error) {
	if err != nil {
		j.warnings = append(j.warnings, err.Error())
	}
}

// Usage returns the room that undo takes, and its quota.
func (j *Journal) Usage() (used, quota int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	_ = j.load() // a journal that cannot be listed shows as empty; every other call says why
	return total(j.records) + total(j.copies), j.quota
}

// Progress gives how far the set that is landing has come, in percent, or else 0.
func (j *Journal) Progress() int { return int(j.percent.Load()) }

func (j *Journal) path(name string) string { return filepath.Join(j.dir, name) }

var errClosed = errors.New("the undo journal is closed")

// stamp tells one version of a file from the next.
type stamp struct {
	device, inode           uint64
	size, modified, changed int64
}

func stampOf(s state) stamp { return stamp{s.Device, s.Inode, s.Size, s.Modified, s.Changed} }

type stamps map[stamp]bool

// recentTurns holds the versions that the latest turns left, which are no
// edits by the owner.
type recentTurns [8]struct {
	turn string
	left stamps
}

func (r *recentTurns) of(turn string) stamps {
	for _, recent := range r {
		if recent.left != nil && recent.turn == turn {
			return recent.left
		}
	}
	copy(r[1:], r[:])
	r[0].turn, r[0].left = turn, stamps{}
	return r[0].left
}
