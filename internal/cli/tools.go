package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/registry"
	"albert/internal/visible"
	"albert/internal/wording"
)

func (a *app) toolsCommand() *cobra.Command {
	list := listing[api.ProgramTool]{
		short: "List the tools of your programs, confirmed or waiting", example: "albert tools list",
		fetch: all(api.ListTools), empty: "No program has offered a tool.", header: "NAME STATE TIER CONNECTED DESCRIPTION",
		row: func(t api.ProgramTool) []string {
			connected := map[bool]string{true: "yes", false: "no"}[t.Connected]
			return []string{t.Name, string(t.State), strconv.Itoa(t.Tier), connected, brief(t.Description)}
		},
	}.command(a)
	show := a.command("show TOOL", "Print all that a tool declares; TOOL is its name, its hash or its app", "albert tools show dice__roll",
		func(ctx context.Context, c *client.Client, args []string) error {
			tools, err := findTools(ctx, c, args[0])
			if err != nil {
				return err
			}
			return a.showTools(tools)
		})
	confirm := a.command("confirm TOOL", "Let the agent call a waiting tool, or all those of an app", "albert tools confirm dice", a.confirmTools)
	remove := a.command("remove TOOL", "Take a tool from the agent, or drop a waiting one", "albert tools remove dice__roll", a.removeTools)
	undo := a.command("undo [TURN]", "Have programs take back their undoable calls of the last turn, or the named one", "albert tools undo", a.undoTools)
	return group("tools", "Confirm the tools that your programs offer", list, show, confirm, remove, undo)
}

func (a *app) undoTools(ctx context.Context, c *client.Client, args []string) error {
	calls, err := client.Call(ctx, c, api.UndoTools, api.Ref{ID: strings.Join(args, "")})
	for _, call := range calls {
		if call.Problem == "" {
			a.printf("Undid %s %s\n", call.Tool, brief(call.Summary))
		} else {
			err = errors.Join(err, fmt.Errorf("%s %s was not undone: %s", call.Tool, brief(call.Summary), visible.Line(call.Problem)))
		}
	}
	return err
}

// findTools gives the tools that have id as their name, their hash or their app.
func findTools(ctx context.Context, c *client.Client, id string) ([]api.ProgramTool, error) {
	tools, err := client.Call(ctx, c, api.ListTools, api.None{})
	tools = slices.DeleteFunc(tools, func(t api.ProgramTool) bool {
		return t.Name != id && t.ID != id && !strings.HasPrefix(t.Name, id+registry.Separator)
	})
	if err == nil && len(tools) == 0 {
		err = fmt.Errorf("there is no tool or app %q; see `albert tools list`", id)
	}
	return tools, err
}

func (a *app) showTools(tools []api.ProgramTool) error {
	for _, t := range tools {
		a.field("Tool", fmt.Sprintf("%s (%s)", t.Name, t.State))
		a.field("Description", t.Description)
		a.printf("Schema:\n")
		if err := a.printJSON(t.Schema); err != nil {
			return err
		}
		for _, fact := range t.Facts {
			a.field(fact.Name, fact.Text)
		}
		a.field("Tier", strconv.Itoa(t.Tier))
		a.field("Timeout", wording.Plural(t.TimeoutSeconds, "second"))
		a.field("Program", t.Program)
		a.field("Hash", t.ID)
		a.showWarnings(t.Warnings)
		a.printf("\n")
	}
	return nil
}

// confirmTools confirms what the owner has just read, or a hash that they give.
// A name alone could stand for something else by the time that it arrives.
func (a *app) confirmTools(ctx context.Context, c *client.Client, args []string) error {
	tools, err := findTools(ctx, c, args[0])
	if err != nil {
		return err
	}
	if tools = slices.DeleteFunc(tools, toolIsConfirmed); len(tools) == 0 {
		a.printf("%s is confirmed already.\n", visible.Line(args[0]))
		return nil
	}
	if err := a.showTools(tools); err != nil {
		return err
	}
	if tools[0].ID != args[0] {
		if err := a.askToConfirmTools(len(tools)); err != nil {
			return err
		}
	}
	var request api.ToolHashes
	for _, t := range tools {
		request.Hashes = append(request.Hashes, t.ID)
	}
	return reseal(ctx, a, c, api.ConfirmTools, request, "Confirmed "+wording.Plural(len(tools), "tool")+".")
}

func (a *app) askToConfirmTools(count int) error {
	if !a.interactive() {
		return errors.New("nothing was confirmed, as there is no terminal to ask on; give the exact hash: `albert tools confirm HASH`")
	}
	yes, err := a.confirm(fmt.Sprintf("Confirm %s?", wording.Plural(count, "tool")))
	if err == nil && !yes {
		err = errors.New("nothing was confirmed")
	}
	return err
}

func (a *app) removeTools(ctx context.Context, c *client.Client, args []string) error {
	tools, err := findTools(ctx, c, args[0])
	if err != nil {
		return err
	}
	for _, t := range tools {
		remove := func(ctx context.Context) error {
			_, err := client.Call(ctx, c, api.RemoveTool, api.Ref{ID: t.ID})
			return err
		}
		if toolIsConfirmed(t) {
			err = a.restarting(ctx, c, remove)
		} else {
			err = remove(ctx)
		}
		if err != nil {
			return err
		}
		a.printf("Removed %s (%s).\n", t.Name, t.State)
	}
	return nil
}

func toolIsConfirmed(t api.ProgramTool) bool { return t.State == api.ToolConfirmed }
