package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

func (a *app) judgeCommand() *cobra.Command {
	var choice api.JudgeChoice
	var asJSON bool
	validate := a.command("validate", "Run the test cases on the judge's model, and pin it on a pass",
		"albert judge validate\nalbert judge validate --model NAME",
		func(ctx context.Context, c *client.Client, _ []string) error {
			return a.restarting(ctx, c, func(ctx context.Context) error { return a.validateJudge(ctx, c, choice, asJSON) })
		})
	validate.Flags().StringVar(&choice.Model, "model", "", "try this `MODEL`, and switch to it on a pass")
	jsonFlag(validate, &asJSON)
	cmd := group("judge", "Check the model that judges calls", validate)
	// Validating spends tokens and changes the pin, so it has to be asked for by name.
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

func (a *app) validateJudge(ctx context.Context, c *client.Client, choice api.JudgeChoice, asJSON bool) error {
	over := a.ifSlow("Putting the test cases to the judge…")
	result, err := client.Call(ctx, c, api.ValidateJudge, choice)
	over()
	if err != nil {
		return err
	}
	if asJSON {
		if err := a.printJSON(result); err != nil {
			return err
		}
	} else {
		a.printCases(result)
	}
	if !result.Passed {
		return fmt.Errorf("%q did not pass, so the pin is unchanged; try a stronger judge with --model", result.Model)
	}
	return nil
}

func (a *app) printCases(result api.Validation) {
	table(a, "RESULT WANT GOT CASE", result.Cases, func(c api.CaseResult) []string {
		if c.Passed {
			return []string{"pass", c.Want, c.Got, c.Name}
		}
		return []string{"FAIL", c.Want, c.Got, fmt.Sprintf("%s (the judge: %q)", c.Name, c.Explanation)}
	})
	if result.Passed {
		a.printf("%q passed, and is now pinned.\n", result.Model)
	}
}
