package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestGoFindsAModuleCacheOfAnyName(t *testing.T) {
	cache := t.TempDir()
	if err := os.MkdirAll(filepath.Join(cache, "cache", "download"), 0o700); err != nil {
		t.Fatal(err)
	}
	if env := Environment("/home/owner", []string{cache, t.TempDir()}, nil); !slices.Contains(env, "GOMODCACHE="+cache) {
		t.Errorf("the environment is %q", env)
	}
}
