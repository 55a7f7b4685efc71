package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"albert/internal/sandbox/backends"
	"albert/internal/sandbox/vm/image"
	"albert/internal/setup"
)

func (a *app) buildImageCommand() *cobra.Command {
	var packages []string
	command := plainCommand("build-image", "Build the virtual machines' image from Debian's packages, and seal its hash",
		"albert sandbox build-image\nalbert sandbox build-image --package nodejs --package g++",
		func(ctx context.Context, _ []string) error { return a.buildImage(ctx, packages) })
	command.Flags().StringArrayVar(&packages, "package", nil, "a Debian package's `NAME` to add; repeat for more")
	return command
}

// buildImage leaves the image in use alone until the new one is sealed and in force.
func (a *app) buildImage(ctx context.Context, packages []string) error {
	sealed, err := setup.Open(a.home, a.passphrase)
	if err != nil {
		return err
	}
	images := backends.ImagesDir(a.home)
	if err := os.MkdirAll(images, 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(images, "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	choice := sealed.Config.Backend()
	if choice.ImageHash, err = image.Build(ctx, draft, image.Options{Packages: packages, Progress: a.err}); err != nil {
		return err
	}
	// A folder of that name may be a damaged copy of the same image.
	place := filepath.Join(images, choice.ImageHash)
	if err := errors.Join(os.RemoveAll(place), os.Rename(draft, place)); err != nil {
		return err
	}
	if err := a.saveSandbox(ctx, sealed, choice); err != nil {
		return err
	}
	a.printf("Built and sealed the image %.12s.\n", choice.ImageHash)
	if !choice.Kind().NeedsImage {
		a.printf("To run commands in it: `albert sandbox use firecracker`, or `albert sandbox use qemu` (with --emulate if you have no KVM).\n")
	}
	return removeAllBut(images, choice.ImageHash)
}

func removeAllBut(dir, kept string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != kept {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
