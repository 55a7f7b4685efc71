package vm

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"albert/internal/change"
	"albert/internal/sandbox"
	"albert/internal/sandbox/inside"
	"albert/internal/sandbox/vm/wire"
	"albert/internal/workspace"
)

// maxNames bounds the bytes of all the paths and link targets in a set.
const maxNames = 64 << 20

// CopyOut ends the machine, which would otherwise run on, and read files, for as long as a card waits.
func (b *box) CopyOut() (change.Set, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.usable(); err != nil {
		return change.Set{}, err
	}
	changes, err := b.collect(wire.CopyOut, b.mounts)
	if err != nil {
		return change.Set{}, b.kill(err)
	}
	b.finish()
	return change.Set{Changes: changes, Since: b.since}, nil
}

func (b *box) CopyOutCache() ([]change.Change, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.finish()
	return b.rest.cache, b.rest.cacheErr
}

func (b *box) LeftInHome() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.finish()
	return b.rest.inHome
}

// leavings is all that a caller may want of a machine besides its change set.
type leavings struct {
	cache    []change.Change
	cacheErr error
	inHome   []string
}

// finish takes the leavings, unless it already has, and ends the machine. It needs b.mu.
func (b *box) finish() {
	if b.rest != nil {
		return
	}
	b.rest = &leavings{}
	b.rest.cache, b.rest.cacheErr = b.collect(wire.CopyOutCache, workspace.Mounts{Workspaces: []string{"/"}})
	reply, _ := b.ask(wire.LeftInHome) // it is only a hint
	for _, name := range reply.Names {
		if strings.HasPrefix(name, "~/") && len(b.rest.inHome) < sandbox.MostLeft {
			b.rest.inHome = append(b.rest.inHome, tame(name, 1000))
		}
	}
	b.end(sandbox.ErrCopiedOut)
}

// collect keeps the content on the host: asked twice, a guest could show the
// gate one thing and the disk another. It is in memory, and goes with the sandbox.
func (b *box) collect(op wire.Op, mounts workspace.Mounts) ([]change.Change, error) {
	b.frozen = true
	fd, err := unix.MemfdCreate("changes", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("read the command's changes: %w", err)
	}
	spool := os.NewFile(uintptr(fd), "changes")
	context.AfterFunc(b.held, func() { _ = spool.Close() })
	c := newCollector(mounts, op == wire.CopyOut, b.limits, spool)
	_, err = b.step(wire.Request{Op: op}, func(stream *wire.Stream) (wire.Reply, error) {
		return c.read(stream, b.end)
	})
	if err != nil {
		_ = spool.Close()
		return nil, err
	}
	return c.changes, nil
}

// collector accepts only what an overlay could have left: a tree below the
// workspaces, parents first, with no path twice, clear of what is mounted
// read-only, and within the limits.
type collector struct {
	proposals bool // whether there may be any
	limits    sandbox.Limits
	spool     *os.File
	folders   map[string]bool
	readOnly  map[string]bool // true of each mount, and false of the folders above one
	seen      map[entry]bool
	names     int   // bytes so far
	content   int64 // likewise
	changes   []change.Change
}

type entry struct {
	path     string
	proposed bool
}

func newCollector(mounts workspace.Mounts, proposals bool, limits sandbox.Limits, spool *os.File) *collector {
	c := &collector{proposals: proposals, limits: limits, spool: spool, folders: map[string]bool{}, readOnly: map[string]bool{}, seen: map[entry]bool{}}
	for _, root := range mounts.Workspaces {
		c.folders[root] = true
	}
	for _, point := range mounts.ReadOnly {
		for dir := point; dir != "/"; dir = filepath.Dir(dir) {
			c.readOnly[dir] = c.readOnly[dir] || dir == point
		}
	}
	return c
}

// read returns the last reply. It tells refuse why a set cannot be taken.
func (c *collector) read(from io.Reader, refuse func(error)) (wire.Reply, error) {
	for {
		reply, err := receive(from)
		if err != nil || !reply.More {
			return reply, err
		}
		if err := c.admit(reply.Change); err != nil {
			refuse(fmt.Errorf("read the command's changes: %w", err))
			return reply, err
		}
		if err := c.add(reply.Change, from); err != nil {
			return reply, err
		}
	}
}

func (c *collector) admit(next wire.Change) error {
	c.names += len(next.Path) + len(next.Target)
	switch {
	case len(c.changes) > change.MaxPaths:
		return fmt.Errorf("it changed more than %d paths", change.MaxPaths)
	case c.names > maxNames:
		return fmt.Errorf("its paths are longer than %d MB in all", maxNames>>20)
	case len(c.changes) >= c.limits.DiskMB*inside.FilesPerMB, next.Size > int64(c.limits.DiskMB)<<20-c.content:
		return c.limits.DiskPassed()
	case !c.isPossible(next):
		return fmt.Errorf("%w: no command could have made the change to %q", wire.ErrViolation, tame(next.Path, 200))
	}
	return nil
}

func (c *collector) isPossible(next wire.Change) bool {
	if !sandbox.IsBelowRoot(next.Path) || c.seen[entry{next.Path, next.Propose}] || next.Mode != next.Mode.Perm() ||
		next.Size < 0 || next.Size > 0 && next.Op != change.Write || next.Emptied && next.Op != change.Mkdir ||
		(next.Target != "") != (next.Op == change.Symlink) || strings.Contains(next.Target, "\x00") {
		return false
	}
	inPlace := !next.Propose && c.folders[filepath.Dir(next.Path)] && !c.folders[next.Path]
	// The way to a mount can be neither removed nor replaced.
	if isMount, onTheWay := c.readOnly[next.Path]; isMount || onTheWay && (next.Op != change.Mkdir || next.Emptied) {
		inPlace = false
	}
	switch next.Op {
	case change.Write, change.Symlink, change.Special:
		return inPlace || next.Propose && c.proposals
	case change.Mkdir, change.Delete:
		return inPlace
	default:
		return false
	}
}

func (c *collector) add(next wire.Change, content io.Reader) error {
	made := change.Change{
		Op: next.Op, Path: next.Path, Mode: next.Mode, Emptied: next.Emptied, Target: next.Target, Size: next.Size, Propose: next.Propose,
	}
	if next.Op == change.Write {
		if _, err := io.CopyN(c.spool, content, next.Size); err != nil {
			return err
		}
		spool, start := c.spool, c.content
		made.Open = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(spool, start, made.Size)), nil }
		made.Modified = next.Modified.Time()
		c.content += next.Size
	}
	if next.Op == change.Mkdir {
		c.folders[next.Path] = true
	}
	c.seen[entry{next.Path, next.Propose}] = true
	c.changes = append(c.changes, made)
	return nil
}
