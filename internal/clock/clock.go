// Package clock keeps a wall clock that is wrong from extending a consent or
// deleting what is stored.
package clock

import "time"

// slack is the step back that a routine correction of the clock may take.
const slack = time.Minute
