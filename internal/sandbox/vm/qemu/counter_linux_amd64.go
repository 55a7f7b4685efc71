package qemu

import "time"

// counter reads the processor's time-stamp counter.
func counter() uint64

// counterKHz measures the counter's rate. An emulated processor shows the host's
// counter, so the guest's clock is only as right as this is.
func counterKHz() int64 {
	began, first := sample()
	time.Sleep(20 * time.Millisecond)
	ended, last := sample()
	return int64(float64(last-first) / ended.Sub(began).Seconds() / 1000)
}

// sample reads the clock and the counter together: of several tries, the least interrupted.
func sample() (when time.Time, count uint64) {
	best := time.Hour
	for range 8 {
		before := time.Now()
		now := counter()
		if took := time.Since(before); took < best {
			best, when, count = took, before, now
		}
	}
	return when, count
}
