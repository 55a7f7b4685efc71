package registry

import (
	"errors"
	"fmt"

	"albert/internal/visible"
)

var errListedTwice = errors.New("it is listed twice")

// nameList checks the entries of one list, whose names must differ.
type nameList struct {
	kind  string
	taken map[string]bool
	// clash is the error for a name that is taken.
	clash error
}

func newNameList(kind string, clash error) nameList { return nameList{kind, map[string]bool{}, clash} }

// add takes an entry's name and the result of its own check.
func (r nameList) add(name string, err error) error {
	if err == nil && r.taken[name] {
		err = r.clash
	}
	if err != nil {
		return fmt.Errorf("the %s %q: %w", r.kind, visible.Clip(name, 80), err)
	}
	r.taken[name] = true
	return nil
}
