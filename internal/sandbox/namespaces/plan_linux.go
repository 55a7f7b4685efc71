package namespaces

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"golang.org/x/sys/unix"

	"albert/internal/guest"
	"albert/internal/layer"
	"albert/internal/sandbox"
)

// base is what a spare guest was prepared from. It serves only an equal one.
type base struct {
	guest.Prepare
	Limits sandbox.Limits
	// versions tells when a system path was replaced under the waiting guest.
	versions []version
}

type version struct {
	device, inode uint64
	changed       unix.Timespec
}

func versionOf(name string) version {
	var stat unix.Stat_t
	_ = unix.Lstat(name, &stat) // a missing path has the zero version
	return version{stat.Dev, stat.Ino, stat.Ctim}
}

func (b base) equal(other base) bool { return reflect.DeepEqual(b, other) }

// plan splits a spec into what is mounted ahead of time and what is mounted for the call.
func plan(spec sandbox.Spec, albertHome string) (base, guest.Claim, error) {
	m := spec.Mounts
	masks, err := spec.Masks(albertHome)
	if err != nil {
		return base{}, guest.Claim{}, err
	}

	limits := spec.Limits.WithDefaults()
	b := base{Limits: limits, Prepare: guest.Prepare{
		UID: os.Getuid(), GID: os.Getgid(), Home: scratchHome(m.System),
		Processes: limits.Processes, DiskMB: limits.DiskMB, Links: layer.SystemPaths(),
	}}
	var inner []string
	declared := slices.Concat(m.Workspaces, m.References)
	for _, root := range m.System {
		if layer.WithinAny(root, declared) {
			inner = append(inner, root)
		} else {
			b.System = append(b.System, root)
		}
	}
	for _, mask := range masks {
		if slices.ContainsFunc(b.System, func(root string) bool { return layer.Within(mask, root) || layer.Within(root, mask) }) {
			b.Masks = append(b.Masks, mask)
		}
	}
	for _, root := range b.System {
		b.versions = append(b.versions, versionOf(root))
	}
	cache := spec.Cache
	if cache != "" {
		if cache, err = filepath.EvalSymlinks(cache); err != nil { // the guest follows no link
			return base{}, guest.Claim{}, err
		}
	}
	return b, guest.Claim{
		Cache:      cache,
		Pinned:     spec.Pinned,
		Work:       spec.Lasting.Work,
		State:      spec.Lasting.State,
		Dir:        cmp.Or(m.Dir, "/tmp"),
		Workspaces: slices.Compact(slices.Sorted(slices.Values(m.Workspaces))),
		References: m.References,
		ReadOnly:   m.ReadOnly,
		Masks:      masks,
		System:     inner,
	}, nil
}

// scratchHome puts the empty home folder at the path of the real one, so that
// ~ names the owner's workspaces and toolchains just as it does outside.
func scratchHome(system []string) string {
	home, err := filepath.EvalSymlinks(os.Getenv("HOME"))
	reserved := append([]string{"/dev", "/proc", "/sandbox"}, system...)
	if err != nil || !filepath.IsAbs(home) || home == "/" || layer.WithinAny(home, reserved) {
		return "/sandbox/home"
	}
	return home
}
