// Package clock keeps a wall clock that is wrong from extending a consent or
// deleting what is stored.
package clock

import "time"

// slack is the step back that a routine correction of the clock may take.
const slack = time.Minute

// Expired reports whether a deadline that was set lifetime ahead is over. It
// goes by the wall clock, since the monotonic one stops while a laptop sleeps.
// A deadline that is further off than it ever was means that the clock went
// back by an unknown amount, and so counts as over.
func Expired(deadline time.Time, lifetime time.Duration) bool {
	left := deadline.Sub(time.Now().Round(0))
	return left <= 0 || left > lifetime+slack
}
