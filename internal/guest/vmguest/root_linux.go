package vmguest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/sandbox/vm/wire"
)

const (
	// newRoot is any folder of the image that no sandbox shows.
	newRoot = "/tmp"
	// sharesDir holds each share under its index. No folder of the owner's can be declared there.
	sharesDir = "/run/shares"
)

// enterRoot gives this process a root that looks like the host's, as far as the
// sandbox will: the image's system, and the owner's folders at their real paths.
func enterRoot(claim wire.Claim, host hostFiles) (sandbox.Spec, error) {
	spec := sandbox.Spec{Mounts: claim.Mounts, Limits: claim.Limits, Pinned: map[string]string{}}
	unix.Umask(0o022)
	if err := unix.Mount("tmpfs", newRoot, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return spec, err
	}
	for _, name := range slices.Concat([]string{"/proc", "/dev"}, sandbox.ImagePaths()) {
		if err := show(name, name); err != nil {
			return spec, err
		}
	}
	for _, root := range sandbox.SystemRoots() {
		if layer.WithinAny(root, sandbox.ImagePaths()) {
			spec.Mounts.System = append(spec.Mounts.System, root)
		}
	}
	if err := mountShares(newRoot+sharesDir, host); err != nil {
		return spec, err
	}
	for i, share := range claim.Shares {
		source := sharesDir + "/" + strconv.Itoa(i)
		switch share.Kind {
		case wire.Cache:
			spec.Cache = source
		case wire.Pinned:
			spec.Pinned[share.Point] = source
		case wire.Mounted:
			if err := show(newRoot+source, share.Point); err != nil {
				return spec, err
			}
		}
	}
	_ = os.MkdirAll(newRoot+claim.Owner.Home, 0o755) // without it, commands get a home elsewhere
	// The kernel denies user namespaces after a mere chroot.
	return spec, errors.Join(unix.Chdir(newRoot), unix.Mount(".", "/", "", unix.MS_MOVE, ""), unix.Chroot("."), unix.Chdir("/"))
}

// show puts a folder, file or link, if it exists, at a point of the new root.
func show(source, point string) error {
	info, err := os.Lstat(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = place(source, newRoot+point, info.Mode())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", point, err)
	}
	return nil
}

func place(source, point string, mode fs.FileMode) error {
	err := os.MkdirAll(filepath.Dir(point), 0o755)
	switch {
	case err != nil:
	case mode.Type() == fs.ModeSymlink:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return os.Symlink(target, point)
	case mode.IsDir():
		err = unix.Mkdir(point, 0o755)
	default:
		err = unix.Mknod(point, unix.S_IFREG, 0)
	}
	if err != nil {
		return err
	}
	return unix.Mount(source, point, "", unix.MS_BIND|unix.MS_REC, "")
}
