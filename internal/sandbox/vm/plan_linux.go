package vm

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/sandbox/vm/hostfs"
	"albert/internal/sandbox/vm/wire"
	"albert/internal/workspace"
)

// plan is what the guest is told of a spec, and what the host will show it.
type plan struct {
	claim  wire.Claim
	shares []hostfs.Share // in the order of claim.Shares
	now    func() time.Time
}

func newPlan(spec sandbox.Spec, albertHome string) (*plan, error) {
	if spec.Lasting != (sandbox.Lasting{}) {
		return nil, errors.New("a virtual machine keeps nothing between runs; that takes the namespaces back end")
	}
	masks, err := spec.Masks(albertHome)
	if err != nil {
		return nil, err
	}
	p := &plan{now: time.Now, claim: wire.Claim{
		Entropy: make([]byte, 64), Owner: owner(), Limits: spec.Limits.WithDefaults(), Mounts: guestMounts(spec.Mounts, masks),
	}}
	_, _ = rand.Read(p.claim.Entropy) // it cannot fail
	if err := p.shareMounts(hostfs.NewMasks(masks)); err != nil {
		return nil, err
	}
	return p, p.shareOwnFolders(spec)
}

// memoryMB has room for what commands write, and for the kernel and Albert.
func (p *plan) memoryMB() int {
	const overheadMB = 384
	return p.claim.Limits.MemoryMB + p.claim.Limits.DiskMB + overheadMB
}

// guestMounts does not even name what is masked, unless the guest has it anyway.
func guestMounts(m workspace.Mounts, masks []string) workspace.Mounts {
	without := func(names, dropped []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return layer.WithinAny(name, dropped) })
	}
	own := sandbox.ImagePaths()
	return workspace.Mounts{
		Dir:        m.Dir,
		System:     without(without(m.System, own), masks),
		References: without(m.References, masks),
		Workspaces: without(m.Workspaces, masks),
		ReadOnly:   without(m.ReadOnly, masks),
		Masks:      slices.DeleteFunc(slices.Clone(m.Masks), func(mask workspace.Mask) bool { return !layer.WithinAny(mask.Path, own) }),
	}
}

// shareMounts shares the outermost paths. The guest builds the layers within them.
func (p *plan) shareMounts(masks *hostfs.Masks) error {
	m := p.claim.Mounts
	for _, root := range m.Workspaces {
		isFolder, err := hostfs.Share{Path: root, Masks: masks}.Check()
		if err == nil && !isFolder {
			err = errors.New("it is not a folder")
		}
		if err != nil {
			return fmt.Errorf("mount %q: %w", root, err)
		}
	}
	names := slices.Concat(m.System, m.References, m.Workspaces)
	// As a link it is no system root, but it tells commands the owner's time zone.
	if _, err := os.Readlink("/etc/localtime"); err == nil {
		names = append(names, "/etc/localtime")
	}
	var roots []string
	own := sandbox.ImagePaths()
	for _, root := range slices.Sorted(slices.Values(names)) {
		if at := slices.IndexFunc(own, func(name string) bool { return layer.Within(root, name) || layer.Within(name, root) }); at >= 0 {
			return fmt.Errorf("cannot mount %q: a virtual machine has its own %s; declare another folder, or use another back end", root, own[at])
		}
		share := hostfs.Share{Path: root, Masks: masks}
		if _, err := share.Check(); err == nil && !layer.WithinAny(root, roots) {
			roots = append(roots, root)
			p.add(share, wire.Share{Kind: wire.Mounted, Point: root})
		}
	}
	return nil
}

// shareOwnFolders applies no masks, since these lie in Albert's home.
func (p *plan) shareOwnFolders(spec sandbox.Spec) error {
	if spec.Cache != "" {
		dir, err := filepath.EvalSymlinks(spec.Cache)
		if err != nil {
			return err
		}
		p.add(hostfs.Share{Path: dir}, wire.Share{Kind: wire.Cache})
	}
	for _, point := range slices.Sorted(maps.Keys(spec.Pinned)) {
		share := hostfs.Share{Path: spec.Pinned[point]}
		if _, err := share.Check(); err != nil {
			return fmt.Errorf("mount %q: %w", point, err)
		}
		p.add(share, wire.Share{Kind: wire.Pinned, Point: point})
	}
	return nil
}

func (p *plan) add(ours hostfs.Share, theirs wire.Share) {
	p.shares, p.claim.Shares = append(p.shares, ours), append(p.claim.Shares, theirs)
}

func owner() wire.Owner {
	o := wire.Owner{UID: os.Getuid(), GID: os.Getgid(), Umask: 0o022}
	o.Groups, _ = os.Getgroups()                         // without them, a command can only read less
	o.Home, _ = filepath.EvalSymlinks(os.Getenv("HOME")) // without it, commands get a home elsewhere
	// The system call would change the mask, for every thread, in order to read it.
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nUmask:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	if mask, err := strconv.ParseInt(digits, 8, 32); err == nil {
		o.Umask = int(mask)
	}
	return o
}
