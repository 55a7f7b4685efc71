package jobs

import (
	"context"
	"time"
)

// Chore is a system job: Albert's own code, run at an interval.
type Chore struct {
	Name  string
	Every time.Duration
	Run   func(context.Context) error
}
