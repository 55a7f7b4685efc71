package change

import (
	"errors"
	"fmt"
	"os"

	"albert/internal/home"
)

// assignSlots puts each slot in the nearest folder that the acts leave in
// place, which is on the same file system as the path.
func assignSlots(acts []*act) {
	shifting := map[string]bool{}
	for _, a := range acts {
		if s := a.step; !s.setsMode() && (s.Before.Kind == folder || s.After.Kind == folder) {
			shifting[a.Path], shifting[a.From] = true, true
		}
	}
	id := home.NewID()
	for i, a := range acts {
		if a.step.moves() || a.step.setsMode() {
			continue
		}
		stable := parent(a.Path)
		for dir := stable; dir != ""; dir = parent(dir) {
			if shifting[dir] {
				stable = parent(dir)
			}
		}
		a.Slot = fmt.Sprintf("%s/%s%s-%d", stable, slotPrefix, id, i)
	}
}

// build fills the slots, and makes them durable.
func (l *landing) build() error {
	l.made = map[*step]state{}
	for _, a := range l.Acts {
		if a.maker != nil {
			l.made[a.maker] = state{}
		}
	}
	var unsynced []string
	for _, a := range l.Acts {
		l.advance()
		if a.maker != nil {
			mode := a.Old.Mode
			a.Old = l.made[a.maker]
			a.Old.Mode = mode
		}
		if !a.step.brings() {
			continue
		}
		err := inParent(a.Slot, func(dir int, name string) (err error) {
			a.New, err = l.create(dir, name, a.step, a.Members)
			return err
		})
		if err != nil {
			return failure(a.Path, err)
		}
		unsynced = a.appendUnsynced(unsynced)
	}
	if len(unsynced) == 0 {
		return nil
	}
	if err := l.journal.try(func() error { return flush(unsynced) }); err != nil {
		return failure(parent(unsynced[0]), err)
	}
	return nil
}

// appendUnsynced adds a slot's files and filled folders. Once there are many,
// flush needs only one path on each file system.
func (a *act) appendUnsynced(paths []string) []string {
	if a.New.Kind == regular || len(a.Members) > 0 {
		paths = append(paths, a.Slot)
	}
	eachMember(a.Slot, a.Members, func(dir string, m *member) {
		if len(paths) <= fewFiles && (m.Kind == regular || len(m.Members) > 0) {
			paths = append(paths, dir+"/"+m.Name)
		}
	})
	return paths
}

// create makes what a step brings, with its members, under a name in dir.
func (l *landing) create(dir int, name string, s *step, members []member) (made state, err error) {
	err = l.journal.try(func() error { return createAt(dir, name, s.After, s.after) })
	if errors.Is(err, errContentChanged) {
		err = errDamaged // the new content is not what was planned, which is no edit by the owner
	}
	if err == nil && s.After.Kind == folder {
		if err = inFolder(dir, name, members, l.buildMember); err == nil {
			err = withFolderAt(dir, name, func(file *os.File) error { return dress(file, s.After) })
		}
	}
	if err == nil && s.After.Modified != 0 {
		err = setModified(dir, name, s.After.Modified)
	}
	if err == nil {
		made, err = lookAt(dir, name)
	}
	if err != nil {
		return state{}, err
	}
	if _, wanted := l.made[s]; wanted {
		l.made[s] = made
	}
	// The record holds what landed: some file systems have no modes.
	s.After.Inode, s.After.Mode = made.Inode, made.Mode
	return made, nil
}

// clear removes an act's slot. Of a folder's entries it removes only the members.
func (l *landing) clear(a *act) error {
	err := inParent(a.Slot, func(dir int, name string) error {
		found, err := lookAt(dir, name)
		if err != nil || !found.exists() {
			return err
		}
		return l.remove(dir, name, found.Kind, a.Members)
	})
	if err != nil && !absent(err) {
		return fmt.Errorf("remove the spare file %q: %w", a.Slot, err)
	}
	return nil
}

func (l *landing) remove(dir int, name string, k kind, members []member) error {
	if err := inFolder(dir, name, members, l.clearMember); err != nil {
		return err
	}
	return l.journal.try(func() error { return unlinkAt(dir, name, k) })
}
