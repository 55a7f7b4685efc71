package change

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
)

// landing takes acts whole or not at all. It first writes its intent to the
// pending file, then builds every new entry in a slot, and only then renames.
//
// The pending file holds a progress mark, the intent, and once everything is
// built, the intent again with the new entries' inodes.
type landing struct {
	Acts []*act
	// Built is set once every slot is filled. Until then nothing has moved.
	Built bool
	// Creates are journal files to remove if the landing fails. Retires are
	// those to rename, or with no new name to remove, if it succeeds.
	Creates []string
	Retires map[string]string
	// Boot identifies the running kernel. The progress mark is not synced
	// while it advances, so it counts only until the machine goes down.
	Boot string

	journal *Journal
	file    *os.File
	// steps are those that the acts and their members take.
	steps []*step
	// made holds, once it is built, each entry that a later act displaces.
	made            map[*step]state
	visited, visits int
}

const (
	pendingFile = "pending"
	slotPrefix  = ".albert-"
	markSize    = 8
	committed   = ^uint64(0)
)

// land runs save, which may write the landing's Creates, and takes the acts.
func (j *Journal) land(l *landing, save func() error) error {
	l.journal, l.Boot = j, j.boot()
	defer j.percent.Store(0)
	assignSlots(l.Acts)
	l.countVisits()
	var err error
	if l.file, err = os.OpenFile(j.path(pendingFile), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return failure(j.dir, err)
	}
	defer l.file.Close() //nolint:errcheck // what mattered was synced
	reached := 0
	if err = l.prepare(save); err == nil {
		reached, err = l.take()
	}
	if err == nil {
		j.warn(l.finish())
		return nil
	}
	left := l.rollBack(reached)
	j.warn(left)
	if errors.Is(left, ErrPartial) {
		return fmt.Errorf("%s; %w", cause(err), left)
	}
	return err
}

// advance counts one act or member in one of the three passes: build, take and finish.
func (l *landing) advance() {
	l.visited++
	l.journal.percent.Store(int64(100 * l.visited / max(l.visits, l.visited)))
}

func (l *landing) countVisits() {
	for _, a := range l.Acts {
		each := 1 // to build it
		if a.Old.exists() {
			each = 2 // to check and to clear it
		}
		l.visits += 3
		eachMember("", a.Members, func(string, *member) { l.visits += each })
	}
}

// single reports whether the landing is one rename of one entry, and so whole by itself.
func (l *landing) single() bool { return len(l.Acts) == 1 && len(l.Acts[0].Members) == 0 }

func (l *landing) prepare(save func() error) error {
	out := bufio.NewWriterSize(l.file, 32<<10)
	encoder := gob.NewEncoder(out)
	declare := func() error { return cmp.Or(encoder.Encode(l), out.Flush()) }
	_, _ = out.Write(make([]byte, markSize)) // Flush reports the error
	if err := l.journal.try(declare); err != nil {
		return failure(l.journal.dir, err)
	}
	if err := l.build(); err != nil {
		return err
	}
	if err := save(); err != nil {
		return err
	}
	l.Built = true
	err := l.journal.try(declare)
	if err == nil && !l.single() {
		err = l.file.Sync()
	}
	if err != nil {
		return failure(l.journal.dir, err)
	}
	return nil
}

// take lands the acts and commits. It returns how many it has begun.
func (l *landing) take() (int, error) {
	for i, a := range l.Acts {
		l.advance()
		if err := l.mark(i + 1); err != nil {
			return i, failure(l.journal.dir, err)
		}
		if err := l.journal.try(func() error { return l.land(a) }); err != nil {
			return i + 1, failure(a.Path, err)
		}
	}
	if err := l.journal.try(l.commit); err != nil {
		return len(l.Acts), failure(l.journal.dir, err)
	}
	return len(l.Acts), nil
}

func (l *landing) mark(reached int) error {
	return l.writeMark(uint64(reached)) //nolint:gosec // a count
}

func (l *landing) writeMark(mark uint64) error {
	_, err := l.file.WriteAt(binary.LittleEndian.AppendUint64(nil, mark), 0)
	return err
}

func (l *landing) commit() error {
	if l.single() {
		return l.writeMark(committed)
	}
	if err := flush(l.folders()); err != nil {
		return err
	}
	if err := l.writeMark(committed); err != nil {
		return err
	}
	return l.file.Sync()
}

func (l *landing) folders() []string {
	folders := map[string]bool{}
	for _, a := range l.Acts {
		folders[parent(a.Path)], folders[parent(a.From)], folders[parent(a.Slot)] = true, true, true
	}
	delete(folders, "")
	return slices.Collect(maps.Keys(folders))
}

// finish clears away what a committed landing put aside.
func (l *landing) finish() error {
	var errs []error
	for _, a := range l.Acts {
		l.advance()
		if a.Slot != "" && a.Old.exists() {
			errs = append(errs, l.clear(a))
		}
	}
	for name, retired := range l.Retires {
		if retired == "" {
			errs = append(errs, unlessAbsent(os.Remove(l.journal.path(name))))
		} else {
			errs = append(errs, unlessAbsent(os.Rename(l.journal.path(name), l.journal.path(retired))))
		}
	}
	return errors.Join(append(errs, os.Remove(l.journal.path(pendingFile)))...)
}

// rollBack takes back those of the first acts that landed, last first.
func (l *landing) rollBack(reached int) error {
	var errs []error
	for i, a := range slices.Backward(l.Acts[:reached]) {
		_ = l.mark(i + 1) // rolling back matters more than being able to resume it
		if err := l.reverse(a); err != nil {
			errs = append(errs, a.stranded(err))
		}
	}
	if reached > 0 {
		errs = append(errs, flush(l.folders()))
	}
	for _, a := range l.Acts {
		// Once acts may have landed, a slot can hold the owner's only copy.
		if a.Slot != "" && (!l.Built || a.New.exists() && holds(a.Slot, a.New) == nil) {
			errs = append(errs, l.clear(a))
		}
	}
	for _, name := range append(l.Creates, pendingFile) {
		errs = append(errs, unlessAbsent(os.Remove(l.journal.path(name))))
	}
	return errors.Join(errs...)
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// resume settles the landing that a crash interrupted, if there is one.
func (j *Journal) resume() error {
	file, err := os.OpenFile(j.path(pendingFile), os.O_RDWR, 0)
	if err != nil {
		return unlessAbsent(err)
	}
	defer file.Close() //nolint:errcheck // the file is removed
	l, mark, err := readLanding(file)
	if err != nil {
		return err
	}
	l.journal, l.file = j, file
	defer j.percent.Store(0)
	switch {
	case !l.Built:
		j.warn(l.rollBack(0))
	case mark == committed || l.single() && l.Acts[0].landed():
		j.warn(l.finish())
	case l.Boot != "" && l.Boot == j.boot() && mark <= uint64(len(l.Acts)):
		j.warn(l.rollBack(int(mark))) //nolint:gosec // at most the number of acts
	default:
		j.warn(l.rollBack(len(l.Acts)))
	}
	return nil
}

// readLanding returns the last whole intent. One that is cut short was never acted on.
func readLanding(file *os.File) (l *landing, mark uint64, err error) {
	l = &landing{}
	in := bufio.NewReader(file)
	err = binary.Read(in, binary.LittleEndian, &mark)
	for decoder := gob.NewDecoder(in); err == nil; {
		next := &landing{}
		if err = decoder.Decode(next); err == nil {
			l = next
		}
	}
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, 0, err
	}
	return l, mark, nil
}
