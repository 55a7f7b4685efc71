package orchestrator

import (
	"context"
	"time"

	"albert/internal/jobs"
)

// housekeeping registers a system job. Call it while the features open. It runs
// only in an orchestrator that is here to stay, and never beside itself.
func (c *core) housekeeping(name string, every time.Duration, run func(context.Context) error) {
	c.chores = append(c.chores, jobs.Chore{Name: name, Every: every, Run: run})
}
