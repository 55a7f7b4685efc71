package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"albert/internal/jobs"
	"albert/internal/judge"
	"albert/internal/registry"
	"albert/internal/setup"
)

const (
	day = 24 * time.Hour
	// buildCacheLife is how long a shelf that no command uses is kept.
	buildCacheLife = 30 * day
	// auditFileLife is how long one file of the audit log is written to.
	auditFileLife = 30 * day
)

// housekeeping registers a system job. Call it while the features open. It runs
// only in an orchestrator that is here to stay, and never beside itself.
func (c *core) housekeeping(name string, every time.Duration, run func(context.Context) error) {
	c.chores = append(c.chores, jobs.Chore{Name: name, Every: every, Run: run})
}

func systemJobs(c *core) (feature, error) {
	c.housekeeping("sandbox-health", 6*time.Hour, c.checkSandboxes)
	c.housekeeping("cache-cleanup", day, c.cleanCaches)
	c.housekeeping("oauth-refresh", day, c.refreshSignIns)
	c.housekeeping("audit-rotation", day, func(context.Context) error { return c.audit.Rotate(time.Now().Add(-auditFileLife)) })
	return feature{}, nil
}

func (c *core) checkSandboxes(ctx context.Context) error {
	err := setup.ProbeBackend(ctx, c.sealed.Dir, c.sealed.Config) // first, since it ends what its own monitor left
	if orphans := c.sealed.Orphans(); len(orphans) > 0 {
		err = errors.Join(err, fmt.Errorf("the sandbox processes %v have outlived the Albert that started them; end them with kill -9", orphans))
	}
	return err
}

func (c *core) cleanCaches(context.Context) error {
	c.builds.Expire(c.witness.Settle(time.Now()).Add(-buildCacheLife))
	c.dispatcher.Journal.Trim()
	return errors.Join(judge.Expire(c.db, time.Now()), c.dispatcher.Grants.Expire(), c.dispatcher.AlertToLeftovers())
}

// refreshSignIns uses each refresh token, so that none lapses for lack of use
// and the owner hears of a revoked one before a job needs it.
func (c *core) refreshSignIns(ctx context.Context) (err error) {
	for _, a := range c.accounts() {
		if a.Auth != registry.GoogleAuth {
			continue
		}
		if _, refused := a.Login(ctx); refused != nil {
			err = errors.Join(err, fmt.Errorf("the account %s: %w", a.Name, refused))
		}
	}
	return err
}
