package secret

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAChangeRemovesTheCopyOfTheVaultThatACrashLeft(t *testing.T) {
	o := Options{Kind: "file", Home: t.TempDir()}
	s := create(t, o)
	for name, stays := range map[string]bool{".secrets.vault.123456": false, ".secrets.vault.mine": true} {
		path := filepath.Join(o.Home, name)
		must(t, os.WriteFile(path, nil, 0o600))
		must(t, s.Set("TOKEN", New("decoy-token"), nil))
		if _, err := os.Stat(path); (err == nil) != stays {
			t.Errorf("%s: want it kept: %t, and got %v", name, stays, err)
		}
	}
}
