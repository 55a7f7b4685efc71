//go:build !linux

package idle

import "runtime"

// resident counts the heap alone, which is all that release frees here.
func resident() int {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapSys - stats.HeapReleased)
}

func unmapProgram() {}
