//go:build linux && !amd64

package qemu

// counterKHz is the rate that QEMU gives the time-stamp counter on a host that has none.
func counterKHz() int64 { return 1_000_000 }
