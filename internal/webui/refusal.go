package webui

import (
	"errors"
	"sync"
	"time"

	"albert/internal/visible"
)

// refusalsPerHour bounds what a stranger can add to the audit log.
const refusalsPerHour = 10

// allowance counts within an hour. Its zero value is ready.
type allowance struct {
	mu    sync.Mutex
	until time.Time
	used  int
}

func (a *allowance) count() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now := time.Now(); !now.Before(a.until) {
		a.until, a.used = now.Add(time.Hour), 0
	}
	a.used++
	return a.used
}

// refuseLogin records why a login failed, and gives that error back.
func (u *UI) refuseLogin(core *attached, how string, why error) error {
	summary := "a login " + how + " was refused: " + visible.Clip(why.Error(), 300)
	switch count := u.refusals.count(); {
	case count > refusalsPerHour:
		return why
	case count == refusalsPerHour:
		summary += " (further refusals in this hour are not recorded)"
	}
	return errors.Join(why, core.record(summary))
}
