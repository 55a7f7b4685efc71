package quarantine

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
)

func TestAdd(t *testing.T) {
	key, err := age.GenerateHybridIdentity()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Cleanup(func() { _ = os.Chmod(dir, 0o700) })
	evidence := Evidence{Conversation: "marker", Outputs: []string{"marker"}}
	id, err := Add(dir, key.Recipient().String(), evidence)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o300 {
		t.Errorf("folder: %v, %v", info.Mode(), err)
	}
	data, err := os.ReadFile(filepath.Join(dir, id+Extension))
	if err != nil || bytes.Contains(data, []byte("marker")) {
		t.Errorf("file: %q, %v", data, err)
	}
	if _, err := age.Decrypt(bytes.NewReader(data), key); err != nil {
		t.Error(err)
	}
	if _, err := Add(dir, key.String(), evidence); err == nil || strings.Contains(err.Error(), key.String()) {
		t.Error("a private key was taken for a recipient, or quoted")
	}
}
