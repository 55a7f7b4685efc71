package clock

import "golang.org/x/sys/unix"

// uptimeClock runs through sleep here, unlike its namesake on Linux.
const uptimeClock = unix.CLOCK_MONOTONIC
