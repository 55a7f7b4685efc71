// Package seal signs the binary, the config, the constitution and the tool
// registry as one unit, and says what has changed since.
package seal

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"albert/internal/home"
)

const maxFile = 16 << 20

// Files is what the seal covers.
type Files struct {
	Config, Constitution, Tools []byte
	// Binary is the SHA-256 of the running program.
	Binary string
}

// part is one of the sealed files in the home folder.
type part struct {
	name string
	data *[]byte
}

func (f *Files) parts() []part {
	return []part{{home.Config, &f.Config}, {home.Constitution, &f.Constitution}, {home.Tools, &f.Tools}}
}

// Digest identifies exactly this state of the files and the binary.
func (f Files) Digest() string {
	return digest([]byte(digest(f.Config) + digest(f.Constitution) + digest(f.Tools) + f.Binary))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Read reads each sealed file once. Nothing that it returns can be trusted
// before Check has passed on it. A missing config or constitution gives
// fs.ErrNotExist, and a missing tool registry is empty.
func Read(dir string) (Files, error) {
	// Read has no key, so the seal is only a hint here. Check rejects a forged one.
	hint, _ := peek(dir)
	var f Files
	for i, p := range f.parts() {
		data, err := readFile(filepath.Join(dir, p.name))
		if hint.owes(p.name, data) {
			data, err = *hint.Files.parts()[i].data, nil
		}
		if err != nil && (p.name != home.Tools || !errors.Is(err, fs.ErrNotExist)) {
			return Files{}, err
		}
		*p.data = data
	}
	if stamp, err := binaryStamp(); err == nil && stamp == hint.Stamp {
		f.Binary = hint.Files.Binary
		return f, nil
	}
	var err error
	f.Binary, _, err = hashBinary()
	return f, err
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; put the file back", path)
	case info.Size() > maxFile:
		return nil, tooLarge(path)
	}
	return os.ReadFile(path)
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than %d MiB; shorten it", name, maxFile>>20)
}
