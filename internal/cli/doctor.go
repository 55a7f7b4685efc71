package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// The results of a check. Only a failure makes doctor exit non-zero.
const (
	doctorOK      = "ok"
	doctorWarning = "warning"
	doctorFailed  = "failed"
	doctorSkipped = "skipped"
)

// doctorResult is the outcome of one check.
type doctorResult struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	// Detail says what was found and, for a failure, what fixes it.
	Detail string `json:"detail"`
}

func (a *app) doctorCommand() *cobra.Command {
	var asJSON, fixSandbox bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix what is wrong",
		Long: "Checks the config, the disk, the secret store, the seal, the folders, the sandbox and its real mount\n" +
			"table, the audit log, and each model with one small request.",
		Example: "  albert doctor\n  sudo \"$(command -v albert)\" doctor --fix-sandbox",
		Args:    exactly(),
		RunE: func(command *cobra.Command, _ []string) error {
			if fixSandbox {
				return a.doctorFixSandbox(command.Context())
			}
			return a.doctor(command.Context(), asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	command.Flags().BoolVar(&fixSandbox, "fix-sandbox", false, "as root: install the AppArmor profile that lets Albert make its sandbox")
	command.MarkFlagsMutuallyExclusive("json", "fix-sandbox")
	return command
}

func (a *app) doctor(ctx context.Context, asJSON bool) error {
	var results []doctorResult
	a.doctorChecks(ctx, func(result doctorResult) {
		results = append(results, result)
		if !asJSON {
			indent := "\n" + strings.Repeat(" ", 23)
			a.printf("%-8s %-13s %s\n", result.Status, result.ID, strings.ReplaceAll(result.Detail, "\n", indent))
		}
	})
	if asJSON {
		if err := a.printJSON(results); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(results, func(r doctorResult) bool { return r.Status == doctorFailed }) {
		return errReported
	}
	return nil
}
