// Package vmm holds what every virtual machine monitor needs: a checked image,
// snapshots that are taken once, and processes that cannot outlive Albert.
package vmm

import (
	"fmt"
	"strings"
	"time"

	"albert/internal/guest/vmguest"
	"albert/internal/sandbox"
)

// Patience bounds a boot or a restore, with room for emulation on a busy machine.
const Patience = 3 * time.Minute

// KernelArguments is the command line for a guest that reaches the host by
// channel. A panic or a reboot resets the machine, which ends its monitor.
func KernelArguments(channel string, extra ...string) string {
	return strings.Join(append([]string{
		"console=ttyS0", "quiet", "panic=-1", "oops=panic", "pci=off", "cryptomgr.notests",
		"rdinit=" + vmguest.InitPath, vmguest.ChannelArgument + channel,
	}, extra...), " ")
}

// Unavailable marks err as the reason why no machine can run here.
func Unavailable(err error) error { return fmt.Errorf("%w: %w", sandbox.ErrUnavailable, err) }
