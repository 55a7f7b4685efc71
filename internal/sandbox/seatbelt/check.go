package seatbelt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/workspace"
)

// checkScript takes pairs of a claim and a path, and prints those that are false.
const checkScript = `while [ $# -gt 0 ]; do
	case $1 in
	hidden) [ ! -r "$2" ] ;;
	read-only) [ -r "$2" ] && [ ! -w "$2" ] ;;
	writable) [ -w "$2" ] ;;
	esac || printf '"%s" should be %s, but is not\n' "$2" "$1"
	shift 2
done`

// CheckMounts has no mount table to read. It asks from inside a sandbox whether
// each declared path can be read and written.
func (b *backend) CheckMounts(ctx context.Context, mounts workspace.Mounts) error {
	box, err := b.create(ctx, sandbox.Spec{Mounts: mounts})
	if err != nil {
		return err
	}
	defer func() { _ = box.Destroy() }()
	var output strings.Builder
	exit, err := box.execute(ctx, sandbox.Command{
		Argv:   append([]string{"/bin/sh", "-c", checkScript, "sh"}, box.claims()...),
		Stdout: &output, Stderr: &output, Timeout: time.Minute,
	})
	switch {
	case err != nil:
		return err
	case output.Len() > 0:
		return errors.New(strings.TrimSpace(output.String()))
	case exit.Code != 0:
		return fmt.Errorf("a test command ended with status %d", exit.Code)
	default:
		return nil
	}
}

func (b *box) claims() (pairs []string) {
	for _, path := range sorted(b.layers) {
		claim := "read-only"
		switch {
		case layer.WithinAny(path, b.masks):
			continue
		case b.layers[path] == writable:
			claim = "writable"
		}
		if layer.WithinAny(path, b.copied) {
			pairs = append(pairs, "hidden", path)
			path = b.mirror.root + path
		}
		pairs = append(pairs, claim, path)
	}
	for _, mask := range b.masks {
		pairs = append(pairs, "hidden", mask, "hidden", b.mirror.root+mask)
	}
	return pairs
}
