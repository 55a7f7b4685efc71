package change

import (
	"errors"
	"fmt"
)

func (a *act) moves() bool    { return a.From != "" }
func (a *act) setsMode() bool { return !a.moves() && a.Slot == "" }

// land takes an act. When it fails, reverse still has to run.
func (l *landing) land(a *act) error {
	var err error
	switch {
	case a.moves():
		if err = holds(a.From, a.Old); err == nil {
			err = rename(a.From, a.Path)
		}
		return err
	case a.setsMode():
		if err = holds(a.Path, a.Old); err == nil {
			err = setMode(a.Path, a.Mode)
		}
		return err
	case !a.Old.exists():
		return rename(a.Slot, a.Path)
	case !a.New.exists():
		err = rename(a.Path, a.Slot)
	default:
		err = swap(a.Slot, a.Path)
	}
	// Checking what was put aside leaves no moment for an edit to slip in.
	if err == nil {
		err = holds(a.Slot, a.Old)
	}
	if err == nil && a.Old.Kind == folder {
		err = inParent(a.Slot, func(dir int, name string) error { return l.holdsOnly(dir, name, a.Members) })
	}
	return err
}

func holds(path string, want state) error {
	found, err := look(path)
	if err == nil && !found.untouched(want) {
		return errContentChanged
	}
	return err
}

// landed tells from the disk whether the act was taken, given that no later one was.
func (a *act) landed() bool {
	at, _ := look(a.Path)
	switch {
	case a.moves():
		return at.exists() && at.Inode == a.Old.Inode
	case a.setsMode():
		return at.Inode == a.Old.Inode && at.Mode == a.Mode
	case a.New.exists():
		return at.exists() && at.Inode == a.New.Inode
	default:
		aside, _ := look(a.Slot)
		return aside.exists()
	}
}

// reverse takes an act back if it was taken. It needs no room on the disk.
func (l *landing) reverse(a *act) error {
	switch {
	case !a.landed():
		return nil
	case a.moves():
		return rename(a.Path, a.From)
	case a.setsMode():
		return setMode(a.Path, a.Old.Mode)
	case !a.New.exists():
		return rename(a.Slot, a.Path)
	case holds(a.Path, a.New) != nil:
		return errors.New("it was edited in the meantime")
	case a.Old.exists():
		return swap(a.Slot, a.Path)
	case a.New.Kind == folder:
		return inParent(a.Path, func(dir int, name string) error { return l.remove(dir, name, folder, a.Members) })
	default:
		return rename(a.Path, a.Slot)
	}
}

// stranded explains an act that could not be taken back.
func (a *act) stranded(err error) error {
	if a.Slot != "" && a.Old.exists() {
		return fmt.Errorf("%w: %q could not be put back (%s); what it held before is in %q", ErrPartial, a.Path, err.Error(), a.Slot)
	}
	return fmt.Errorf("%w: %q could not be put back: %s", ErrPartial, a.Path, err.Error())
}
