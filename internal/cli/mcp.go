package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/visible"
)

func (a *app) mcpCommand() *cobra.Command {
	list := listing[api.MCPServer]{
		short: "List the MCP servers", example: "albert mcp list",
		fetch: all(api.ListServers), empty: "No MCP server is set up.", header: "NAME TOOLS SOURCE",
		row: func(s api.MCPServer) []string { return []string{s.Name, strconv.Itoa(len(s.Tools)), s.Source} },
	}.command(a)
	show := a.command("show NAME", "Print what a server can reach, and its tools in full", "albert mcp show files", a.showMCP)
	var yes bool
	accept := a.command("accept NAME", "Show how a server's tools have changed, then accept them", "albert mcp accept files",
		func(ctx context.Context, c *client.Client, args []string) error {
			return a.acceptMCP(ctx, c, args[0], yes)
		})
	accept.Flags().BoolVarP(&yes, "yes", "y", false, "accept them without asking")
	remove := a.command("remove NAME", "Remove a server, with its code and token", "albert mcp remove files", func(ctx context.Context, c *client.Client, args []string) error {
		return reseal(ctx, a, c, api.RemoveServer, api.Ref{ID: args[0]}, "Removed "+visible.Line(args[0])+".")
	})
	return group("mcp", "Give the agent the tools of MCP servers", list, a.addMCPCommand(), show, a.declareCommand(), accept, remove)
}

func (a *app) showMCP(ctx context.Context, c *client.Client, args []string) error {
	servers, err := client.Call(ctx, c, api.ListServers, api.None{})
	if err != nil {
		return err
	}
	at := slices.IndexFunc(servers, func(s api.MCPServer) bool { return s.Name == args[0] })
	if at < 0 {
		return fmt.Errorf("there is no MCP server %q; see `albert mcp list`", args[0])
	}
	a.showServer(servers[at])
	return nil
}

// showServer prints what the server can reach last, next to the question.
func (a *app) showServer(server api.MCPServer) {
	for _, t := range server.Tools {
		a.field("Tool", fmt.Sprintf("%s (%s, tier %d)", t.Name, t.State, t.Tier))
		a.field("Description", t.Description)
		a.field("Schema", string(t.Schema))
		if t.Effects.Changes != "" {
			declared, _ := json.Marshal(t.Effects) // it was read from JSON
			a.field("Declared", string(declared))
		}
		a.printf("\n")
	}
	a.field("Server", server.Name)
	a.field("Source", server.Source)
	for _, fact := range server.Facts {
		a.field(fact.Name, fact.Text)
	}
	a.showWarnings(server.Warnings)
}

func (a *app) acceptMCP(ctx context.Context, c *client.Client, name string, yes bool) error {
	server, err := client.Call(ctx, c, api.ReinspectServer, api.Ref{ID: name})
	if err != nil {
		return err
	}
	saved, err := client.Call(ctx, c, api.ListServers, api.None{})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(saved, func(s api.MCPServer) bool { return s.ID == server.ID }) {
		a.printf("The tools of %s have not changed.\n", server.Name)
		return nil
	}
	server.Tools = slices.DeleteFunc(server.Tools, func(t api.MCPTool) bool { return t.State == api.ToolConfirmed })
	a.showServer(server)
	if err := a.agree(yes, "Accept these changes?"); err != nil {
		return err
	}
	return reseal(ctx, a, c, api.ConfirmServer, api.Ref{ID: server.ID}, "Accepted. New and changed tools ask until you declare their effects.")
}

func (a *app) declareCommand() *cobra.Command {
	var effects api.DeclaredEffects
	cmd := a.command("declare TOOL...", "Say what tools do, so that the gate need not ask; a server's name means all of its tools",
		"albert mcp declare files__read_text_file files__list_directory --changes nothing\nalbert mcp declare files --changes undoable",
		func(ctx context.Context, c *client.Client, tools []string) error {
			switch effects.Changes {
			case "":
				return errors.New("say what the tools change: --changes nothing, undoable, irreversible or unknown")
			case "unknown":
				effects.Changes = ""
			}
			return reseal(ctx, a, c, api.DeclareTools, api.ToolDeclaration{Tools: tools, Effects: effects}, "Declared. `albert mcp show` gives each tool's tier.")
		})
	cmd.Args = func(cmd *cobra.Command, args []string) error { return exactly("TOOL")(cmd, args[:min(len(args), 1)]) }
	cmd.Long = cmd.Short + ".\nThe calls of a remote server, or one with hosts, still ask unless a rule of the constitution allows them."
	flags := cmd.Flags()
	flags.StringVar((*string)(&effects.Changes), "changes", "", "nothing, undoable or irreversible; unknown withdraws a declaration")
	flags.StringArrayVar(&effects.Destinations, "destination", nil, "a further host or mail address that a call sends to (repeatable)")
	flags.StringArrayVar(&effects.RecipientArguments, "recipient-argument", nil, "an argument that names people to whom a call sends (repeatable)")
	flags.StringArrayVar(&effects.LinkArguments, "link-argument", nil, "an argument that holds a URL that a call opens (repeatable)")
	flags.BoolVar(&effects.Outbox, "outbox", false, "the agent does not need the result, so questions wait for one review")
	flags.BoolVar(&effects.PublicResult, "public-result", false, "a result holds none of your data")
	flags.BoolVar(&effects.TrustedResult, "trusted-result", false, "a result holds no text that a stranger could have written")
	return cmd
}
