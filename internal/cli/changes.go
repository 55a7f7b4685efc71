package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/terminal"
	"albert/internal/wording"
)

func (a *app) undoCommand() *cobra.Command {
	return a.command("undo [TURN]", "Undo the last turn that changed files, or the named one", "albert undo\nalbert undo k3f7q2m5x6ab",
		func(ctx context.Context, c *client.Client, args []string) error {
			return a.undo(ctx, c, strings.Join(args, ""))
		})
}

func (a *app) undo(ctx context.Context, c *client.Client, id string) error {
	change, err := a.awaitLanding(ctx, c, api.Undo, id)
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Status == http.StatusConflict {
		return fmt.Errorf("%w\n`albert changes show ID` prints what a turn did, to take it back by hand. "+
			"`albert undo ID` undoes any other turn in `albert changes list`", err)
	}
	if err != nil {
		return err
	}
	a.printf("Undid %s:\n", change.ID)
	terminal.NewScreen(a.out).Undone(change)
	return nil
}

// awaitLanding calls a route that changes files, and shows how far it has come.
func (a *app) awaitLanding(ctx context.Context, c *client.Client, route api.Route[api.Ref, api.Change], id string) (api.Change, error) {
	asking, cancel := context.WithCancel(ctx)
	over := terminal.NewScreen(a.err).Progress(func() string {
		// Not c, which could start an orchestrator and ask for its passphrase.
		if status, _ := client.Call(asking, client.Admin(a.home), api.GetStatus, api.None{}); status.Landing > 0 {
			return fmt.Sprintf("changing the files · %d%%", status.Landing)
		}
		return "checking the files"
	})
	defer over()
	defer cancel()
	return client.Call(ctx, c, route, api.Ref{ID: id})
}

func (a *app) changesCommand() *cobra.Command {
	list := listing[api.Change]{
		short: "List the turns that changed files, latest first", example: "albert changes list",
		fetch: all(api.ListChanges), empty: "No files were changed.", header: "ID TIME STATE KEPT FILES",
		row: func(c api.Change) []string {
			state := "applied"
			if c.Undone {
				state = "undone"
			}
			return []string{c.ID, when(c.Time), state, wording.Size(c.Bytes), firstFile(c.Files, c.Changed)}
		},
	}.command(a)
	show := a.command("show ID", "Print a turn's changes as a unified diff", "albert changes show k3f7q2m5x6ab", a.showDiff(api.ShowChange))
	return group("changes", "See what Albert did to your files", list, show)
}

func (a *app) proposalsCommand() *cobra.Command {
	list := listing[api.Proposal]{
		short: "List the changes that wait for you", example: "albert proposals list",
		fetch: all(api.ListProposals), empty: "No proposals are waiting.", header: "ID TIME FILES WHY",
		row: func(p api.Proposal) []string {
			if !p.Appliable {
				p.Why = "(cannot be applied) " + p.Why
			}
			return []string{p.ID, when(p.Time), firstFile(p.Files, p.Changed), p.Why}
		},
	}.command(a)
	show := a.command("show ID", "Print a proposal as a unified diff", "albert proposals show k3f7q2m5x6ab", a.showDiff(api.ShowProposal))
	apply := a.command("apply ID", "Make a proposal's changes, without a question", "albert proposals apply k3f7q2m5x6ab",
		func(ctx context.Context, c *client.Client, args []string) error {
			change, err := a.awaitLanding(ctx, c, api.ApplyProposal, args[0])
			if err != nil {
				return err
			}
			a.printf("Applied. `albert undo %s` takes it back.\n", change.ID)
			terminal.NewScreen(a.out).Changed(change)
			return nil
		})
	discard := a.command("discard ID", "Drop a proposal", "albert proposals discard k3f7q2m5x6ab", a.onRef(api.DiscardProposal, "Discarded"))
	return group("proposals", "Review changes that land only if you apply them", list, show, apply, discard)
}

func firstFile(files []api.File, changed int) string {
	switch {
	case len(files) == 0:
		return wording.Plural(changed, "file")
	case changed <= 1:
		return files[0].Path
	}
	return fmt.Sprintf("%s and %s more", files[0].Path, wording.Count(changed-1))
}
