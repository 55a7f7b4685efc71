// Package firecracker runs virtual machines on Firecracker, through its REST API.
//
// Each machine is a new process with a folder of its own, restored from a
// snapshot. It is held to its profile before it runs a single instruction.
package firecracker

import "albert/internal/sandbox/vm/image"

const name = "firecracker"

// Options say what to run machines with.
type Options struct {
	// Program is Firecracker's path. If it is empty, firecracker is looked for on PATH.
	Program string
	// Jailer is the jailer's path, which only root can use. Root always uses one:
	// if this is empty, the one beside Program.
	Jailer string
	// StateDir is a private folder for snapshots and jails.
	StateDir string
	Image    image.Image
}

// Name implements vm.Monitor.
func (*Monitor) Name() string { return name }
