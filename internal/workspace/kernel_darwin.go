package workspace

import (
	"errors"

	"albert/internal/libsystem"
)

func openNoLinks(name string) (int, error) { return libsystem.OpenExact(name, openFlags) }

// watcher notices nothing here, so the folders are read again for each question.
// FSEvents reports late, and a secret must be hidden from the moment it is made.
type watcher struct{}

func newWatcher() *watcher                                       { return nil }
func (*watcher) watch(string) error                              { return errors.ErrUnsupported }
func (*watcher) forget(func(string) bool)                        {}
func (*watcher) changes() (paths, moved []string, complete bool) { return nil, nil, false }
func (*watcher) close()                                          {}
