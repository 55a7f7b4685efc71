package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/setup"
	"albert/internal/wording"
)

func (a *app) statusCommand() *cobra.Command {
	var asJSON bool
	cmd := plainCommand("status", "Exit with 0 only if an orchestrator is running and ready",
		"albert status\nalbert status --json", func(ctx context.Context, _ []string) error {
			status, err := a.status(ctx)
			if unsealed := setup.NextStart(a.home); unsealed != nil && !errors.Is(unsealed, setup.ErrNotSetUp) {
				warning := "the next start will fail: " + unsealed.Error()
				if status.Warnings = append(status.Warnings, warning); err != nil {
					a.warnOf([]string{warning})
				}
			}
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(status)
			}
			a.printf("Albert is running, as process %d, since %s.\n", status.PID, when(status.Started))
			a.field("Model", status.Model+" ("+status.Provider+")")
			a.field("Sandbox", status.Sandbox)
			a.field("Workspaces", strings.Join(status.Workspaces, ", "))
			for _, remark := range waiting(status) {
				a.field("Waiting", remark)
			}
			for _, warning := range status.Warnings {
				a.field("Warning", warning)
			}
			return nil
		})
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) status(ctx context.Context) (api.Status, error) {
	c, ok := a.running(ctx)
	if !ok {
		return api.Status{}, errors.New("no orchestrator is running; start one with `albert serve`")
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	status, err := client.Call(ctx, c, api.GetStatus, api.None{})
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("the orchestrator is not ready: it is stopping or restarting; try again shortly")
	}
	return status, err
}

// waiting says what waits for the owner, and where to see it.
func waiting(status api.Status) []string {
	var remarks []string
	for _, kind := range []struct {
		count int
		noun  string
	}{{status.Approvals, "approval"}, {status.Proposals, "proposal"}, {status.Alerts, "alert"}} {
		if kind.count > 0 {
			remarks = append(remarks, fmt.Sprintf("%s; see `albert %ss list`", wording.Plural(kind.count, kind.noun), kind.noun))
		}
	}
	return remarks
}
