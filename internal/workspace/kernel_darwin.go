package workspace

import "golang.org/x/sys/unix"

func openNoLinks(name string) (int, error) { return unix.Open(name, openFlags|unix.O_NOFOLLOW_ANY, 0) }

// watcher notices nothing here, so the folders are read again for each question.
type watcher struct{}

func newWatcher() *watcher                                { return nil }
func (*watcher) watch(string) bool                        { return false }
func (*watcher) changes() (paths []string, complete bool) { return nil, false }
func (*watcher) close()                                   {}
