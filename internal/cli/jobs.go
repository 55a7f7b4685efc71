package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/gate"
	"albert/internal/jobs"
	"albert/internal/terminal"
	"albert/internal/visible"
	"albert/internal/wording"
)

func (a *app) jobsCommand() *cobra.Command {
	list := listing[api.Job]{
		short: "List your jobs, and Albert's own", example: "albert jobs list", fetch: all(api.ListJobs),
		header: "NAME\tNEXT\tLAST\tSCHEDULE",
		row: func(job api.Job) []string {
			if job.System {
				job.Schedule += " (system)"
			}
			return []string{job.Name, nextRun(job), string(cmp.Or(job.Last, &api.JobRun{}).State), job.Schedule}
		},
	}.command(a)
	return group("jobs", "Run prompts on a schedule", list, a.addJobCommand(), a.editJobCommand(),
		a.command("show NAME", "Show a job's prompt and all that it may use", "albert jobs show briefing", a.showJob),
		a.runJobCommand(), a.jobRunsCommand(),
		a.command("pause NAME", "Keep a job from running", "albert jobs pause briefing", a.onRef(api.PauseJob, "Paused")),
		a.command("resume NAME", "Let a paused job run again", "albert jobs resume briefing", a.onRef(api.ResumeJob, "Resumed")),
		a.command("remove NAME", "Remove a job, and stop its run", "albert jobs remove briefing", a.onRef(api.RemoveJob, "Removed")))
}

// nextRun is on the clock of the job's own zone, which its schedule names.
func nextRun(job api.Job) string {
	if job.Paused != "" {
		return "paused"
	}
	return job.Next.Format("Mon 2006-01-02 15:04")
}

func (a *app) addJobCommand() *cobra.Command {
	job := api.NewJob{Attempts: 3, PauseAfter: 3}
	cmd := plainCommand("add PROMPT", "Add a job, which may use only what you list",
		`albert jobs add --name briefing --cron "30 7 * * mon-fri" --account home "Sum up my day and my unread mail"`+"\n"+
			`albert jobs add --name news --cron @daily --zone Asia/Tokyo --site example.com "What is new on example.com?"`,
		func(ctx context.Context, args []string) error {
			job.Prompt = args[0]
			_, staying := a.running(ctx)
			return a.connected(ctx, func(c *client.Client) error {
				added, err := client.Call(ctx, c, api.AddJob, job)
				if err != nil {
					return err
				}
				a.printf("Added %s.\n", added.Name)
				if a.printJob(added); !staying {
					a.printf("Jobs run while `albert serve` or a chat is running, and neither is now.\n")
				}
				return a.warnIfUnpaired(ctx, c, gate.Channel(job.Channel))
			})
		})
	flags := cmd.Flags()
	flags.StringVar(&job.Name, "name", "", "the job's name")
	jobFlags(flags, &job)
	flags.BoolVar(&job.Paused, "paused", false, "add it as paused")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if job.Name == "" || job.Cron == "" {
			return misuse(cmd, errors.New("a job needs --name and --cron"))
		}
		return checkJobCounts(cmd, job)
	}
	return cmd
}

func (a *app) showJob(ctx context.Context, c *client.Client, args []string) error {
	job, err := findJob(ctx, c, args[0])
	if err != nil {
		return err
	}
	if a.printJob(job); job.Settings != nil {
		terminal.NewScreen(a.out).Note("Prompt", job.Settings.Prompt)
	}
	return nil
}

func findJob(ctx context.Context, c *client.Client, name string) (api.Job, error) {
	listed, err := client.Call(ctx, c, api.ListJobs, api.None{})
	for _, job := range listed {
		if job.Name == name {
			return job, nil
		}
	}
	return api.Job{}, cmp.Or(err, fmt.Errorf("there is no job %q; `albert jobs list` shows them", name))
}

func (a *app) printJob(job api.Job) {
	a.field("Schedule", job.Schedule)
	a.field("Next run", strings.TrimSuffix(nextRun(job)+". "+job.Paused, ". "))
	if job.Settings == nil {
		return
	}
	for _, term := range jobs.Terms(*job.Settings) {
		a.field(term.Name, term.Text)
	}
	a.field("On failure", jobs.OnFailure(*job.Settings))
	if job.Suggested {
		a.field("Written by", "the agent")
	}
	a.field("Labels", strings.Join(job.Labels, ", "))
}

func (a *app) runJobCommand() *cobra.Command {
	var asJSON bool
	cmd := a.command("run NAME", "Run a job now, as its schedule would", "albert jobs run briefing", func(ctx context.Context, c *client.Client, args []string) error {
		over := a.ifSlow("The job is running.")
		run, err := client.Call(ctx, c, api.RunJob, api.Ref{ID: args[0]})
		if over(); err != nil {
			return err
		}
		if err := a.printRun(ctx, c, run, asJSON); err != nil {
			return err
		}
		switch run.State {
		case api.SlotRun:
			return nil
		case api.SlotRunning:
			return fmt.Errorf("Albert stopped or restarted during the run; `albert jobs runs %s` will show how it ended", args[0]) //nolint:staticcheck // A name.
		default:
			return fmt.Errorf("the run failed: %s", run.Reason)
		}
	})
	jsonFlag(cmd, &asJSON)
	return cmd
}

// printRun shows a run's turn. A system job has none.
func (a *app) printRun(ctx context.Context, c *client.Client, run api.JobRun, asJSON bool) error {
	if run.Conversation == "" || run.State == api.SlotRunning {
		if asJSON {
			return a.printJSON(run)
		}
		if run.State == api.SlotRun {
			a.printf("Done.\n")
		}
		return nil
	}
	transcript, err := client.Call(ctx, c, api.GetConversation, api.Ref{ID: run.Conversation})
	if err != nil {
		return err
	}
	if asJSON {
		return a.printJSON(transcript.Turns[0])
	}
	screen := terminal.NewScreen(a.out)
	screen.Turn(transcript.Turns[0])
	screen.Hint("Conversation: " + run.Conversation)
	return nil
}

func (a *app) jobRunsCommand() *cobra.Command {
	var name string
	cmd := listing[api.JobRun]{
		short: "List a job's slots as run, failed or missed", example: "albert jobs runs briefing",
		fetch: func(ctx context.Context, c *client.Client) ([]api.JobRun, error) {
			return client.Call(ctx, c, api.ListJobRuns, api.Ref{ID: name})
		},
		empty: "It has not come due yet.", header: "DUE\tSTATE\tCONVERSATION\tNOTE",
		row: func(run api.JobRun) []string {
			return []string{run.Slot.Format("2006-01-02 15:04 -07:00"), string(run.State), run.Conversation, runNote(run)}
		},
	}.command(a)
	cmd.Use, cmd.Args = "runs NAME", exactly("NAME")
	cmd.PreRun = func(_ *cobra.Command, args []string) { name = args[0] }
	return cmd
}

func runNote(run api.JobRun) string {
	var note string
	switch {
	case run.Slots > 1:
		note = fmt.Sprintf("%s, up to %s. ", wording.Plural(run.Slots, "slot"), run.Through.Format("2006-01-02 15:04"))
	case run.Manual:
		note = "Started by you. "
	case run.Attempts > 1:
		note = wording.Plural(run.Attempts, "attempt") + ". "
	}
	return strings.TrimSpace(note + visible.Clip(run.Reason, 200))
}

// warnIfUnpaired says where results go while no phone can take them.
func (a *app) warnIfUnpaired(ctx context.Context, c *client.Client, to gate.Channel) error {
	channels, err := client.Call(ctx, c, api.ListChannels, api.None{})
	paired := slices.ContainsFunc(channels, func(channel api.Channel) bool {
		return gate.Channel(channel.Settings.Messenger) == to && channel.Owner != ""
	})
	if err == nil && to.IsMessenger() && !paired {
		a.printf("No phone is paired on %s, so results go to `albert alerts` for now. See `albert channel --help`.\n", to)
	}
	return err
}
