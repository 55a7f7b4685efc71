package image_test

import (
	"context"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"albert/internal/home/hometest"
	"albert/internal/sandbox/vm/image"
	"albert/internal/sandbox/vm/image/imagetest"
)

func TestBuiltImage(t *testing.T) {
	built := imagetest.Image(t)
	hometest.Must(t, hometest.Value(elf.Open(built.Kernel())).Close())

	sum := exec.Command("sh", "-c", "sha256sum * | sha256sum")
	sum.Dir = built.Dir
	if got := string(hometest.Value(sum.Output())); !strings.HasPrefix(got, built.Hash) {
		t.Errorf("sha256sum gives %s, want %s", got, built.Hash)
	}

	files := strings.Split(string(hometest.Value(exec.Command("unsquashfs", "-d", "", "-l", built.Root()).Output())), "\n")
	for name, want := range map[string]bool{
		"/usr/bin/bash": true, "/usr/bin/git": true, "/usr/bin/curl": true, "/etc/ssl/certs/ca-certificates.crt": true,
		"/etc/apt": false, "/etc/hostname": false, "/etc/resolv.conf": false, "/var/log": false, "/boot": false,
	} {
		if slices.Contains(files, name) != want {
			t.Errorf("%s is there: %t", name, !want)
		}
	}
}

func TestCancelledBuildKeepsTheOldImage(t *testing.T) {
	old := image.Image{Dir: t.TempDir()}
	for _, name := range old.Files() {
		hometest.Must(t, os.WriteFile(name, nil, 0o644))
	}
	old.Hash = hometest.Value(image.Sum(old.Dir))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := image.Build(ctx, old.Dir, image.Options{Progress: cancelAtDownload(cancel)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	hometest.Must(t, old.Verify())
	if left := hometest.Value(os.ReadDir(old.Dir)); len(left) != len(old.Files()) {
		t.Errorf("left %v", left)
	}
}

type cancelAtDownload func()

func (cancel cancelAtDownload) Write(progress []byte) (int, error) {
	if strings.Contains(string(progress), "apt-get update") {
		cancel()
	}
	return len(progress), nil
}
