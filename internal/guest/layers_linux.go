package guest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"albert/internal/layer/subtree"
	"albert/internal/sandbox/inside"
)

// mountSystem looks nothing up in what it mounts. An overlay remembers only
// what was looked up, so it is still current when the sandbox is claimed.
func mountSystem(roots, links, masks []string) error {
	for _, root := range slices.Sorted(slices.Values(roots)) {
		if err := showReadOnly(root, runnable, masks); err != nil && !absent(err) {
			return fmt.Errorf("%s: %w", root, err)
		}
	}
	// Roots come with their links resolved, but programs look for /bin and /etc/localtime.
	for _, name := range links {
		if subtree.WithinAny(name, masks) {
			continue
		}
		if err := copyLink(name); err != nil && !errors.Is(err, unix.EINVAL) && !absent(err) {
			return err
		}
	}
	return nil
}

// claim mounts each folder before those inside it, so the innermost one decides.
func claim(c *Claim, forGVisor bool) error {
	mounts := map[string]func() error{}
	uppers := scratchDir
	if c.Work != "" {
		work, err := openPath(hostDir + c.Work)
		if err != nil {
			return err
		}
		defer closeAll(work)
		uppers = byDescriptor(work)
		mounts[inside.ExchangeDir] = func() error { return showLasting(c.Work+"/"+ExchangeFolder, inside.ExchangeDir) }
		mounts[inside.StateDir] = func() error { return showLasting(c.State, inside.StateDir) }
	}
	for i, root := range c.Workspaces {
		mounts[root] = func() error { return showWorkspace(root, uppers+"/"+UpperFolder(i), c.Masks) }
	}
	for _, name := range c.ReadOnly {
		// Binding part of an overlay to itself keeps its masks.
		mounts[name] = func() error { return ifPresent(bind(rootDir+name, rootDir+name, reference)) }
	}
	for _, root := range c.System {
		mounts[root] = func() error { return ifPresent(showReadOnly(root, runnable, c.Masks)) }
	}
	for _, root := range c.References {
		mounts[root] = func() error { return ifPresent(showReadOnly(root, reference, c.Masks)) }
	}
	if c.Cache != "" {
		mounts[inside.CacheDir] = func() error { return showCache(c.Cache) }
	}
	for point, dir := range c.Pinned {
		mounts[point] = func() error {
			return errors.Join(os.MkdirAll(rootDir+point, 0o755), bind(hostDir+dir, rootDir+point, runnable))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mounts)) {
		if err := mounts[name](); err != nil {
			return fmt.Errorf("mount %q: %w", name, err)
		}
	}
	if forGVisor {
		return steps(step{"seal the staging area", sealStage})
	}
	return steps(
		step{"leave the staging area", leaveStage},
		step{fmt.Sprintf("enter %q", c.Dir), func() error { return os.Chdir(c.Dir) }},
	)
}

// ifPresent forgives a path that is gone: there is nothing to show or protect.
func ifPresent(err error) error {
	if absent(err) {
		return nil
	}
	return err
}
