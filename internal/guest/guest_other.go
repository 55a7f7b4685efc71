//go:build !linux

package guest

// Main returns at once: only Linux has a guest.
func Main() {}
