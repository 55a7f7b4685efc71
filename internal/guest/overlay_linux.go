package guest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"albert/internal/layer/subtree"
	"albert/internal/sandbox/inside"
	"albert/internal/sandbox/mountinfo"
)

// Every host folder is shown through an overlay, even a read-only one. Unlike a
// bind mount it leads to no host socket or pipe, and its masks stay in place
// when the owner replaces a masked file.

func showWorkspace(root, upper string, masks []string) error {
	var stat unix.Stat_t
	if err := unix.Lstat(hostDir+root, &stat); err != nil {
		return err
	}
	if err := errors.Join(mkdirExactly(upper, stat.Mode), unix.Mkdir(upper+".work", 0o700)); err != nil {
		return err
	}
	if subtree.WithinAny(root, masks) {
		return nil
	}
	err := overlay(root, writable, masks, ",volatile,upperdir="+upper+",workdir="+upper+".work")
	if !errors.Is(err, unix.EINVAL) {
		return err
	}
	if inner, found := mountInside(root); found {
		return fmt.Errorf("another file system is mounted inside it, at %q; unmount that, or declare folders that do not hold it", inner)
	}
	return fmt.Errorf("its file system cannot lie under an overlay; move the folder to another one (%w)", err)
}

func showCache(dir string) error {
	const upper = scratchDir + "/" + CacheFolder
	if err := errors.Join(unix.Mkdir(upper, 0o700), unix.Mkdir(upper+".work", 0o700)); err != nil {
		return err
	}
	lower, err := openPath(hostDir + dir)
	if err != nil {
		return err
	}
	defer closeAll(lower)
	options := "userxattr,volatile,lowerdir=" + byDescriptor(lower) + ",upperdir=" + upper + ",workdir=" + upper + ".work"
	err = mountNew("overlay", rootDir+inside.CacheDir, writable, options)
	if errors.Is(err, unix.EINVAL) {
		// Not every file system can lie under an overlay. Then each call starts with an empty cache.
		return bind(upper+".work", rootDir+inside.CacheDir, writable)
	}
	return err
}

// showReadOnly shows a folder, file or link of the host. Anything else stays absent.
func showReadOnly(name string, flags access, masks []string) error {
	if subtree.WithinAny(name, masks) {
		return nil
	}
	info, err := os.Lstat(hostDir + name)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return bindFile(hostDir+name, rootDir+name, flags)
	case info.Mode().Type() == fs.ModeSymlink:
		return copyLink(name)
	case !info.IsDir():
		return nil
	}
	err = overlay(name, flags, masks, "")
	if errors.Is(err, unix.EINVAL) {
		if _, found := mountInside(name); found {
			return showEntries(name, flags, masks)
		}
	}
	return err
}

// showEntries rebuilds a folder entry by entry. The kernel refuses an overlay on
// one that has a mount inside it, as /etc has in a container.
func showEntries(dir string, flags access, masks []string) error {
	entries, err := os.ReadDir(hostDir + dir)
	if err != nil {
		return err
	}
	if err := mountNew("tmpfs", rootDir+dir, writable, "mode=755"); err != nil {
		return err
	}
	for _, entry := range entries {
		err := showReadOnly(path.Join(dir, entry.Name()), flags, masks)
		if err != nil && !absent(err) && !errors.Is(err, unix.EINVAL) {
			return err
		}
	}
	return restrict(rootDir+dir, flags)
}

func overlay(dir string, flags access, masks []string, options string) error {
	lower, err := openPath(hostDir + dir)
	if err != nil {
		return err
	}
	defer closeAll(lower)
	whiteouts, err := maskLayer(dir, masks)
	if err != nil {
		// Not wrapped: no caller may mistake this for a folder that is merely absent.
		return errors.New("hide its secret files: " + err.Error())
	}
	return mountNew("overlay", rootDir+dir, flags, "userxattr,lowerdir="+whiteouts+":"+byDescriptor(lower)+options)
}

// maskLayer makes a tree with a whiteout for each mask inside root.
func maskLayer(root string, masks []string) (string, error) {
	tree, err := os.MkdirTemp(masksDir, "")
	if err != nil {
		return "", err
	}
	var stat unix.Stat_t
	if err := unix.Lstat(hostDir+root, &stat); err != nil {
		return "", err
	}
	if err := unix.Chmod(tree, stat.Mode&0o7777); err != nil {
		return "", err
	}
	// Masks are sorted, so a masked folder comes before whatever it holds.
	for _, mask := range masks {
		if !subtree.Within(mask, root) {
			continue
		}
		if err := whiteOut(tree, root, mask[len(root):]); err != nil && !absent(err) {
			return "", err
		}
	}
	return tree, nil
}

// whiteOut hides one path. The folders on the way to it take the modes of the
// real ones, because an overlay shows those of its top layer.
func whiteOut(tree, root, relative string) error {
	for end := 1; end < len(relative); end++ {
		if relative[end] != '/' {
			continue
		}
		var stat unix.Stat_t
		if err := unix.Lstat(hostDir+root+relative[:end], &stat); err != nil {
			return err
		}
		if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
			return unix.ENOTDIR
		}
		if err := mkdirExactly(tree+relative[:end], stat.Mode); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return unix.Mknod(tree+relative, unix.S_IFCHR, 0)
}

func copyLink(name string) error {
	target, err := os.Readlink(hostDir + name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(path.Dir(rootDir+name), 0o755); err != nil {
		return err
	}
	if err := os.Symlink(target, rootDir+name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func mountInside(dir string) (point string, found bool) {
	table, _ := os.ReadFile("/proc/self/mountinfo") // without it, the caller's own error stands
	mounts, _ := mountinfo.Parse(string(table))
	for _, mount := range mounts {
		if strings.HasPrefix(mount.Point, hostDir+dir+"/") {
			return strings.TrimPrefix(mount.Point, hostDir), true
		}
	}
	return "", false
}
