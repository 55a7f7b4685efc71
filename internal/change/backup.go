package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// snapshotPatience is how long a snapshot waits for a moment between two landings.
const snapshotPatience = 30 * time.Second

var errLanding = errors.New("a change to your files is half landed; if Albert is not running, " +
	"`albert changes list` finishes it. Then try again")

// IsPack reports whether name is that of an undo record or a proposal.
func IsPack(name string) bool {
	_, ok := parseLabel(name)
	return ok
}

// Snapshot links the packs of the journal in dir into the new folder to, as
// they are between two landings. Another process can have the journal open.
func Snapshot(ctx context.Context, dir, to string) error {
	for end := time.Now().Add(snapshotPatience); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if err := linkPacks(dir, to); !errors.Is(err, errLanding) || time.Now().After(end) {
			return err
		}
	}
	return context.Cause(ctx)
}

func linkPacks(dir, to string) error {
	before, err := packsAtRest(dir)
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(to), os.Mkdir(to, 0o700)); err != nil {
		return err
	}
	for _, name := range before {
		// One that has gone is missed by the second listing too.
		if err := unlessAbsent(os.Link(filepath.Join(dir, name), filepath.Join(to, name))); err != nil {
			return err
		}
	}
	after, err := packsAtRest(dir)
	if err == nil && !slices.Equal(before, after) {
		return errLanding
	}
	return err
}

func packsAtRest(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if IsPack(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	if _, absent := os.Lstat(filepath.Join(dir, pendingFile)); !errors.Is(absent, fs.ErrNotExist) {
		return nil, errLanding
	}
	return names, unlessAbsent(err)
}

// Relocate fits a journal that nobody has open to another machine: move gives
// each path's new place, and files will belong to whoever runs Albert there.
// A pack that cannot be read is removed, and listed in lost.
func Relocate(dir string, move func(path string) string) (lost []error, err error) {
	names, err := packsAtRest(dir)
	for _, name := range names {
		if l, _ := parseLabel(name); l.kind == spareCopies {
			continue
		}
		path := filepath.Join(dir, name)
		r, unreadable := readRecord(path)
		if unreadable != nil {
			lost, err = append(lost, fmt.Errorf("the saved change %s is damaged, and is left out", name)), errors.Join(err, os.Remove(path))
			continue
		}
		r.relocate(move)
		err = errors.Join(err, r.replaceIn(path))
	}
	return lost, err
}

func (r *record) relocate(move func(string) string) {
	var renamed []string
	for _, s := range r.Steps {
		s.Before.Owned, s.After.Owned = false, false
		for _, path := range []*string{&s.Path, &s.From, &s.Was} {
			if old := *path; old != "" {
				*path = move(old)
				renamed = append(renamed, " "+shown(old), " "+shown(*path))
			}
		}
	}
	for i, path := range r.Marks.Placed {
		r.Marks.Placed[i] = move(path)
	}
	rules := map[string]string{}
	for path, text := range r.Marks.Rules {
		rules[move(path)] = text
	}
	r.Marks.Rules = rules
	// The diff keeps its content, which is what the owner approves; only its headings move.
	var diff strings.Builder
	rename := strings.NewReplacer(renamed...)
	for line := range strings.Lines(r.Diff) {
		if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") || !strings.ContainsAny(line[:1], " +-") {
			line = rename.Replace(line)
		}
		diff.WriteString(line)
	}
	r.Diff = diff.String()
}

// replaceIn writes the record over the one that ends a pack, and keeps the contents before it.
func (r *record) replaceIn(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0) //nolint:gosec // a name in the journal
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // Sync tells what Close could
	old, err := recordIn(file)
	if err != nil {
		return err
	}
	start, err := file.Seek(-old.Size()-trailerSize, io.SeekEnd)
	if err != nil {
		return err
	}
	var tail strings.Builder
	size, err := r.encode(&tail)
	if err != nil {
		return err
	}
	_, err = file.WriteString(tail.String())
	return errors.Join(err, file.Truncate(start+size), file.Sync())
}
