package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"albert/api"
	"albert/client"
	"albert/internal/gate"
)

// jobFlags declares the settings that adding and editing a job share.
func jobFlags(flags *pflag.FlagSet, job *api.NewJob) {
	flags.StringVar(&job.Cron, "cron", "", "minute, hour, day of month, month and day of week; or @hourly, @daily, @weekly, @monthly")
	flags.StringVar(&job.Zone, "zone", "", "an IANA time zone (empty: yours)")
	flags.StringVar(&job.Channel, "channel", "", "where results go: telegram, whatsapp or alerts (empty: your paired phone, else alerts)")
	flags.StringSliceVar(&job.Sites, "site", nil, "a host that it may fetch from (repeatable)")
	flags.StringSliceVar(&job.Accounts, "account", nil, "a mail or calendar account that it may open (repeatable)")
	flags.StringSliceVar(&job.Recipients, "recipient", nil, "an address that it may write to (repeatable)")
	flags.StringSliceVar(&job.Credentials, "credential", nil, "a secret that its commands may use, with that secret's hosts and --send (repeatable)")
	flags.BoolVar(&job.Send, "send", false, "let it also send forms to its sites, and use commands and tools that reach them")
	flags.BoolVar(&job.Search, "search", false, "let it search the web")
	flags.IntVar(&job.Attempts, "attempts", job.Attempts, "try a slot up to `N` times, if its runs fail having only read")
	flags.IntVar(&job.PauseAfter, "pause-after", job.PauseAfter, "pause it once `N` slots in a row have failed")
}

func checkJobCounts(cmd *cobra.Command, job api.NewJob) error {
	if flags := cmd.Flags(); flags.Changed("attempts") && job.Attempts < 1 || flags.Changed("pause-after") && job.PauseAfter < 1 {
		return misuse(cmd, errors.New("--attempts and --pause-after start at 1"))
	}
	return nil
}

func (a *app) editJobCommand() *cobra.Command {
	var given api.NewJob
	var cmd *cobra.Command
	cmd = a.command("edit NAME", "Change a job, and keep its record",
		`albert jobs edit briefing --cron "0 8 * * *"`+"\n"+`albert jobs edit news --prompt "Only the headlines" --site example.com --search=false`,
		func(ctx context.Context, c *client.Client, args []string) error {
			current, err := findJob(ctx, c, args[0])
			if err != nil {
				return err
			}
			if current.Settings == nil {
				return fmt.Errorf("%s is a system job, which cannot be changed", current.Name)
			}
			job := withFlags(*current.Settings, given, cmd.Flags())
			edited, err := client.Call(ctx, c, api.EditJob, job)
			if err != nil {
				return err
			}
			a.printf("Changed %s.\n", edited.Name)
			a.printJob(edited)
			return a.warnIfUnpaired(ctx, c, gate.Channel(job.Channel))
		})
	cmd.Long = "Change the settings that you name, and keep the others and the job's record.\n" +
		`A list replaces the old one, and "" empties it. --send=false and --search=false take those back.`
	cmd.Flags().StringVar(&given.Prompt, "prompt", "", "what each run should do")
	jobFlags(cmd.Flags(), &given)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().NFlag() == 0 {
			return misuse(cmd, errors.New("name a setting to change, such as --cron or --prompt"))
		}
		return checkJobCounts(cmd, given)
	}
	return cmd
}

// withFlags takes from given the settings whose flags were typed.
func withFlags(job, given api.NewJob, flags *pflag.FlagSet) api.NewJob {
	for name, take := range map[string]func(){
		"prompt":      func() { job.Prompt = given.Prompt },
		"cron":        func() { job.Cron = given.Cron },
		"zone":        func() { job.Zone = given.Zone },
		"channel":     func() { job.Channel = given.Channel },
		"site":        func() { job.Sites = given.Sites },
		"account":     func() { job.Accounts = given.Accounts },
		"recipient":   func() { job.Recipients = given.Recipients },
		"credential":  func() { job.Credentials = given.Credentials },
		"send":        func() { job.Send = given.Send },
		"search":      func() { job.Search = given.Search },
		"attempts":    func() { job.Attempts = given.Attempts },
		"pause-after": func() { job.PauseAfter = given.PauseAfter },
	} {
		if flags.Changed(name) {
			take()
		}
	}
	return job
}
