package workspace

import (
	"crypto/sha256"
	"slices"
	"strings"
	"testing"
)

func FuzzParseGitIndex(f *testing.F) {
	entry, checksum := strings.Repeat("\x00", 40+sha256.Size+2), strings.Repeat("\x00", sha256.Size)
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + "notes\x00link\xff\xff\xff\xff" + checksum + checksum))
	f.Add([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + entry + "\x00notes\x00" + entry + "\x02ary\x00" + checksum))
	f.Add([]byte("DIRC\x00\x00\x00\x04\xff\xff\xff\xff" + entry + "\xff\xff\x7fname\x00" + checksum))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, _, _ := parseGitIndex(data, sha256.Size)
		if slices.ContainsFunc(files, func(name string) bool { return name == "" || strings.ContainsRune(name, 0) }) {
			t.Errorf("files: %q", files)
		}
	})
}
