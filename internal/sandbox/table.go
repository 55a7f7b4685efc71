package sandbox

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"albert/internal/layer"
	"albert/internal/sandbox/inside"
	"albert/internal/sandbox/mountinfo"
	"albert/internal/workspace"
)

// mountRule is what must hold of a mount. An empty kind allows any file system.
type mountRule struct{ kind, options string }

// compareMounts checks that each declared path is mounted as its layer demands,
// and that nothing else is.
func compareMounts(table []mountinfo.Mount, mounts workspace.Mounts, home string) (problems []error) {
	declared := map[string]mountRule{}
	declare := func(rule mountRule, names []string) {
		for _, name := range names {
			if mustBeMounted(name, mounts.Masks) {
				declared[name] = rule
			}
		}
	}
	declare(mountRule{"overlay", "rw nosuid nodev"}, mounts.Workspaces)
	declare(mountRule{"", "ro nosuid nodev"}, mounts.System)
	declare(mountRule{"", "ro nosuid nodev noexec"}, slices.Concat(mounts.References, mounts.ReadOnly))

	uppermost := map[string]mountinfo.Mount{}
	for _, mount := range table {
		uppermost[mount.Point] = mount
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if _, mounted := uppermost[name]; !mounted {
			problems = append(problems, fmt.Errorf("%q is declared, but not mounted", name))
		}
	}
	for _, point := range slices.Sorted(maps.Keys(uppermost)) {
		rule, found := ruleFor(point, declared, home)
		if !found {
			problems = append(problems, fmt.Errorf("%q is mounted, but not declared", point))
		} else if mount := uppermost[point]; !rule.allows(mount) {
			problems = append(problems, fmt.Errorf("%q is mounted as %q, but should be %q", point,
				mount.Type+" "+strings.Join(mount.Options, " "), strings.TrimSpace(rule.kind+" "+rule.options)))
		}
	}
	return problems
}

// mustBeMounted is false for a link, which is copied, and for what a mask covers.
func mustBeMounted(name string, masks []workspace.Mask) bool {
	_, err := os.Readlink(name)
	return err != nil && !slices.ContainsFunc(masks, func(mask workspace.Mask) bool { return layer.Within(name, mask.Path) })
}

func ruleFor(point string, declared map[string]mountRule, home string) (rule mountRule, found bool) {
	nearest := ""
	for name := range declared {
		if layer.Within(point, name) && len(name) > len(nearest) {
			nearest = name
		}
	}
	switch {
	case nearest != "":
		// A read-only folder may be put together from several mounts; a workspace never is.
		return declared[nearest], point == nearest || declared[nearest].kind == ""
	case point == "/":
		return mountRule{"tmpfs", "ro nosuid nodev"}, true
	case point == "/proc":
		return mountRule{"proc", "ro nosuid nodev noexec"}, true
	case point == "/dev/pts":
		return mountRule{"devpts", "nosuid noexec"}, true
	case slices.Contains(inside.ScratchDirs(home), point):
		return mountRule{"tmpfs", "nosuid nodev"}, true
	case slices.Contains(inside.Devices(), point), layer.Within(point, "/proc"):
		return mountRule{"", "ro nosuid noexec"}, true
	default:
		return mountRule{}, false
	}
}

func (r mountRule) allows(mount mountinfo.Mount) bool {
	for option := range strings.FieldsSeq(r.options) {
		if !slices.Contains(mount.Options, option) {
			return false
		}
	}
	return r.kind == "" || r.kind == mount.Type
}
