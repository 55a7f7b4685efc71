//go:build !linux

package idle

// Elsewhere only the heap is given back.

func resident() int { return 0 }

func unmapProgram() {}
