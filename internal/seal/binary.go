package seal

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// binaryStamp identifies the binary without reading it. A write changes the
// ctime, which its writer cannot set back.
func binaryStamp() (string, error) {
	path, err := executable()
	if err != nil {
		return "", err
	}
	var s unix.Stat_t
	if err := unix.Stat(path, &s); err != nil {
		return "", fmt.Errorf("stat %s: %w", path, err)
	}
	return fmt.Sprint(s.Dev, s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano()), nil
}

// hashBinary takes the stamp first, so that a write during the hashing outdates it.
func hashBinary() (hash, stamp string, err error) {
	if stamp, err = binaryStamp(); err != nil {
		return "", "", err
	}
	path, err := executable()
	if err != nil {
		return "", "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), stamp, nil
}
