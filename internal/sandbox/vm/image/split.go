package image

import (
	"archive/tar"
	"errors"
	"io"
	"path"
	"path/filepath"
	"strings"

	"albert/internal/layer"
)

// leftOut lists what the root goes without: whatever tells of the machine that
// built it, and what no sandbox needs. The list of installed packages stays.
func leftOut() []string {
	return []string{
		"/etc/apt", "/etc/hostname", "/etc/resolv.conf", "/etc/machine-id", "/etc/mailname",
		"/boot", "/dev", "/home", "/root", "/run", "/tmp", "/var/cache", "/var/lib/apt", "/var/log",
	}
}

// split reads the archive of a whole system. The kernel and the initramfs go to
// their files in dir, and the rest goes to root, as an archive again.
func split(system io.Reader, dir string, root io.Writer) error {
	in, out, dropped := tar.NewReader(system), tar.NewWriter(root), leftOut()
	return create(filepath.Join(dir, baseFile), func(initramfs io.Writer) error {
		for {
			header, err := in.Next()
			if errors.Is(err, io.EOF) {
				return out.Close()
			} else if err != nil {
				return err
			}
			name := path.Join("/", header.Name)
			inside, forInitramfs := strings.CutPrefix(name, "/boot/initramfs/")
			switch {
			case forInitramfs:
				err = writeEntry(initramfs, inside, header.FileInfo().Mode(), header.Size, in)
			case name == "/boot/vmlinux":
				err = create(filepath.Join(dir, kernelFile), func(w io.Writer) error {
					_, err := io.Copy(w, in)
					return err
				})
			case !layer.WithinAny(name, dropped):
				if err = out.WriteHeader(header); err == nil {
					_, err = io.Copy(out, in)
				}
			}
			if err != nil {
				return err
			}
		}
	})
}
