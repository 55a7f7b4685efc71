package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

func (a *app) explainCommand() *cobra.Command {
	var call api.Hypothesis
	var asJSON bool
	cmd := a.command("explain TOOL JSON", "Give the tier, the verdict and the rule for a call, without running it",
		`albert explain shell '{"command": "make test"}'
albert explain read_file '{"path": "~/notes.txt"}' --label untrusted`,
		func(ctx context.Context, c *client.Client, args []string) error {
			if err := json.Unmarshal([]byte(args[1]), &call.Arguments); err != nil {
				return fmt.Errorf(`the arguments are not JSON (%w); quote them like '{"path": "notes.txt"}'`, err)
			}
			call.Tool = args[0]
			explanation, err := client.Call(ctx, c, api.Explain, call)
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(explanation)
			}
			a.field("Tier", strconv.Itoa(explanation.Tier))
			a.field("Verdict", explanation.Verdict)
			a.field("Rule", explanation.Rule)
			a.field("Reason", explanation.Reason)
			a.field("Remedy", explanation.Remedy)
			return nil
		})
	cmd.Long = cmd.Short + ".\nThis is the gate's decision. The judge is not asked, and could still tighten it."
	cmd.Flags().StringVar(&call.Channel, "channel", "", "the `CHANNEL` that the call comes from (default: terminal)")
	cmd.Flags().StringSliceVar(&call.Labels, "label", nil, "a `LABEL` of the conversation: private or untrusted")
	jsonFlag(cmd, &asJSON)
	return cmd
}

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
