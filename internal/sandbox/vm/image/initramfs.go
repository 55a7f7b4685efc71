package image

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteInitramfs makes a new file, name, that holds the image's kernel modules
// and, at the path inside, a copy of program.
func (i Image) WriteInitramfs(name, program, inside string) error {
	file, err := os.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return create(name, func(w io.Writer) error {
		if err := copyFile(w, filepath.Join(i.Dir, baseFile)); err != nil {
			return err
		}
		return writeEntry(w, inside, 0, info.Size(), file)
	})
}

// writeEntry adds a file or folder, which anyone may read and run, to a cpio
// archive. The kernel needs no trailer, so an archive can be added to later.
func writeEntry(w io.Writer, name string, kind fs.FileMode, size int64, content io.Reader) error {
	mode := 0o100755
	if kind.IsDir() {
		mode = 0o040755
	}
	// Inode, mode, owner, group, links, time, size, four device numbers, name's size, checksum.
	header := fmt.Appendf(nil, "070701%08x%08x%016x%08x%08x%08x%032x%08x%08x%s\x00", 0, mode, 0, 1, 0, size, 0, len(name)+1, 0, name)
	if _, err := w.Write(append(header, padding(int64(len(header)))...)); err != nil {
		return err
	}
	if _, err := io.CopyN(w, content, size); err != nil {
		return err
	}
	_, err := w.Write(padding(size))
	return err
}

func padding(size int64) []byte { return make([]byte, -size&3) }
