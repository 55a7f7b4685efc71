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
			a.warnOfEdits(ctx, c)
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
