//go:build !linux

package vmm

// Orphans finds none, since no monitor runs on this system.
func Orphans(string) []int { return nil }
