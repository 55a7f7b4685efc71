package sandbox

import (
	"slices"

	"albert/internal/layer"
	"albert/internal/sandbox/mountinfo"
	"albert/internal/workspace"
)

// Imaged is a Sandbox whose ImagePaths come from an image, not from this computer.
type Imaged interface{ FromImage() }

// ImagePaths lists the system paths that a virtual machine has of its own: all
// but those that describe the owner, and Nix's store, which is a toolchain.
func ImagePaths() []string {
	return slices.DeleteFunc(layer.SystemPaths(), func(name string) bool {
		return slices.Contains([]string{"/etc/passwd", "/etc/group", "/etc/localtime", "/etc/timezone", "/nix/store"}, name)
	})
}

// withoutImage leaves out this computer's system folders that an image replaces,
// and the image's own, provided that they are mounted as system folders must be.
func withoutImage(table []mountinfo.Mount, mounts workspace.Mounts) ([]mountinfo.Mount, workspace.Mounts) {
	own := ImagePaths()
	mounts.System = slices.DeleteFunc(slices.Clone(mounts.System), func(name string) bool { return layer.WithinAny(name, own) })
	return slices.DeleteFunc(table, func(mount mountinfo.Mount) bool {
		return layer.WithinAny(mount.Point, own) && mountRule{"", "ro nosuid nodev"}.allows(mount)
	}), mounts
}
