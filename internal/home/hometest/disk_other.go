//go:build !linux

package hometest

import "testing"

// SmallDisk skips the test.
func SmallDisk(t testing.TB) (dir string, fill func() (free func())) {
	t.Skip("a small disk needs Linux mount namespaces")
	return "", nil
}
