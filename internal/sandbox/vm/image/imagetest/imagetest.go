// Package imagetest gives tests a real image.
package imagetest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"albert/internal/home"
	"albert/internal/sandbox/vm/image"
)

// dirVariable names a folder to use instead of .tools/vm-image.
const dirVariable = "ALBERT_TEST_IMAGE"

// startDir is where go test started, before any test could leave.
var startDir, _ = os.Getwd()

// Image returns the checkout's image, which the first test to ask builds.
func Image(t testing.TB) image.Image {
	t.Helper()
	built, err := find()
	if err != nil {
		t.Fatal(err)
	}
	return built
}

var find = sync.OnceValues(func() (image.Image, error) {
	dir := os.Getenv(dirVariable)
	if dir == "" {
		list := exec.Command("go", "env", "GOMOD")
		list.Dir = startDir
		module, err := list.Output()
		if err != nil {
			return image.Image{}, err
		}
		dir = filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), ".tools", "vm-image")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return image.Image{}, err
	}
	release, err := home.WaitLock(filepath.Join(dir, ".lock")) // packages are tested side by side
	if err != nil {
		return image.Image{}, err
	}
	defer release()
	hash, err := image.Sum(dir)
	if err != nil {
		hash, err = image.Build(context.Background(), dir, image.Options{})
	}
	return image.Image{Dir: dir, Hash: hash}, err
})
