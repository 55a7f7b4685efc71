package clock

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/home"
)

var bootID = sync.OnceValue(home.BootID)

// uptime counts from the machine's start, through sleep, and nobody can set it.
var uptime = func() time.Duration {
	var since unix.Timespec
	_ = unix.ClockGettime(uptimeClock, &since) // fails only for a clock that does not exist
	return time.Duration(since.Nano())
}

// Setting is how the wall clock stood against the machine's uptime. Keep one
// with each deadline, and setting the clock back gains that deadline nothing.
// The zero value, as in what an earlier release stored, trusts the wall clock.
type Setting struct {
	Boot string `json:"boot,omitempty"`
	// Booted is when the machine started, going by that wall clock.
	Booted time.Time `json:"booted,omitzero"`
}

// Current is the setting in force.
func Current() Setting {
	return Setting{bootID(), time.Now().Add(-uptime()).UTC()}
}

// Rebooted reports whether the machine has started again since s.
func (s Setting) Rebooted() bool { return !s.Booted.IsZero() && s.Boot != bootID() }

// Carry moves a deadline that was set under s onto the clock as it stands now,
// and never makes it later. One from before the machine started is long past,
// since nothing tells for certain how long the machine was off.
func (s Setting) Carry(deadline time.Time) time.Time {
	if s.Booted.IsZero() {
		return deadline
	}
	if s.Rebooted() {
		return time.Time{}
	}
	// The two clocks are not read at the same instant.
	setBack := s.Booted.Sub(Current().Booted).Truncate(time.Second)
	return deadline.Add(-max(setBack, 0))
}

// Expired reports whether a deadline that was set lifetime ahead under s is over,
// by the wall clock or by the uptime. A deadline that is further off than it
// ever was counts as over too.
func (s Setting) Expired(deadline time.Time, lifetime time.Duration) bool {
	now := time.Now().Round(0)
	return !s.Carry(deadline).After(now) || deadline.Sub(now) > lifetime+slack
}
