// Package qemu runs virtual machines on QEMU's microvm board.
package qemu

import "albert/internal/sandbox/vm/image"

const name = "qemu"

// Options say what to run machines with. Their paths are absolute.
type Options struct {
	// Program is QEMU's path. If it is empty, qemu-system-x86_64 is looked for on PATH.
	Program string
	// StateDir is a private folder for snapshots.
	StateDir string
	Image    image.Image
	// Emulate runs the processor in software, and never opens /dev/kvm.
	Emulate bool
}
