// Package idle gives memory back to the system while the process has nothing to do.
package idle

import (
	"context"
	"runtime/debug"
	"syscall"
	"time"
)

const (
	interval = 10 * time.Second
	// quietCPU is the most processor time that an idle process uses in an interval.
	quietCPU = 10 * time.Millisecond
	// slack is how far resident memory grows before it is worth trimming again.
	slack = 1 << 20
)

// Trim returns when ctx ends. Until then it releases what each spell of work left resident.
func Trim(ctx context.Context) {
	t := trimmer{cpu: cpuTime, resident: resident, freeHeap: debug.FreeOSMemory, unmap: unmapProgram}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	t.spent = t.cpu()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			t.tick()
		}
	}
}

type trimmer struct {
	cpu             func() time.Duration
	resident        func() int
	freeHeap, unmap func()
	// spent is the processor time at the last tick, and floor what the last trim left.
	spent time.Duration
	floor int
	// tidy says that no work was done since the heap was freed, which is the costly part.
	tidy bool
}

func (t *trimmer) tick() {
	if t.cpu()-t.spent >= quietCPU {
		t.tidy = false
	} else if !t.tidy || t.resident() > t.floor+slack {
		if !t.tidy {
			t.freeHeap()
		}
		t.unmap()
		t.tidy, t.floor = true, t.resident()
	}
	t.spent = t.cpu()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail with these arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
