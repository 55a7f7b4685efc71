package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
)

func (a *app) memoryCommand() *cobra.Command {
	show := a.command("show ID", "Print a memory with its source and earlier versions", "albert memory show k3x7q2m4a5bd",
		a.onMemory(api.ShowMemory))
	edit := a.command("edit ID TEXT", "Replace a memory's text; its trust stays", `albert memory edit k3x7q2m4a5bd "I live in Porto."`,
		func(ctx context.Context, c *client.Client, args []string) error {
			return a.showMemory(client.Call(ctx, c, api.EditMemory, api.MemoryEdit{ID: args[0], Text: args[1]}))
		})
	promote := a.command("promote ID", "Make a memory count as your own words", "albert memory promote k3x7q2m4a5bd",
		a.onMemory(api.PromoteMemory))
	undo := a.command("undo ID", "Take back a memory's last edit or promotion", "albert memory undo k3x7q2m4a5bd",
		a.onMemory(api.UndoMemory))
	forget := a.command("forget ID", "Delete a memory for good, and take it out of search", "albert memory forget k3x7q2m4a5bd",
		a.onRef(api.ForgetMemory, "Forgot"))
	export := a.command("export", "Print every memory as JSON, with its earlier versions", "albert memory export > memory.json",
		func(ctx context.Context, c *client.Client, _ []string) error {
			entries, err := everyMemory(ctx, c, "")
			if err != nil {
				return err
			}
			return a.printJSON(orEmpty(entries))
		})
	return group("memory", "See and change what Albert remembers",
		a.listMemories(), a.searchMemory(), show, a.addMemory(), edit, promote, undo, forget, export)
}

const memoryHeader = "ID TRUST KIND SOURCE TEXT"

func memoryRow(m api.Memory) []string {
	return []string{m.ID, string(m.Trust), string(m.Kind), m.Source, brief(m.Text)}
}

func (a *app) listMemories() *cobra.Command {
	var trust string
	cmd := listing[api.Memory]{
		short: "List the memories, newest first", example: "albert memory list --trust low",
		fetch: func(ctx context.Context, c *client.Client) ([]api.Memory, error) {
			return everyMemory(ctx, c, api.Trust(strings.ToLower(trust)))
		},
		empty: "There are no memories.", header: memoryHeader, row: memoryRow,
	}.command(a)
	cmd.Flags().StringVar(&trust, "trust", "", "list only high or only low trust")
	return cmd
}

func everyMemory(ctx context.Context, c *client.Client, trust api.Trust) (entries []api.Memory, err error) {
	filter := api.MemoryFilter{Trust: trust, Limit: api.MaxListedMemories}
	for {
		page, err := client.Call(ctx, c, api.ListMemories, filter)
		if entries = append(entries, page...); err != nil || len(page) < filter.Limit {
			return entries, err
		}
		filter.After = page[len(page)-1].ID
	}
}

func (a *app) searchMemory() *cobra.Command {
	var query api.MemoryQuery
	cmd := listing[api.Memory]{
		short: "Search memories and past conversations", example: `albert memory search "dentist appointment"`,
		fetch: func(ctx context.Context, c *client.Client) ([]api.Memory, error) {
			return client.Call(ctx, c, api.SearchMemory, query)
		},
		empty: "Nothing was found.", header: memoryHeader,
		row: func(m api.Memory) []string {
			if m.Kind == api.MemoryConversation {
				m.ID = m.Conversation // what `albert chat --conversation` takes
			}
			return memoryRow(m)
		},
	}.command(a)
	cmd.Use = "search WORDS..."
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		query.Query = strings.Join(args, " ")
		return exactly("WORDS")(cmd, args[:min(len(args), 1)])
	}
	return cmd
}

func (a *app) addMemory() *cobra.Command {
	var pending bool
	cmd := a.command("add TEXT", "Store your own words as a high-trust memory", `albert memory add "I am allergic to peanuts."`,
		func(ctx context.Context, c *client.Client, args []string) error {
			return a.showMemory(client.Call(ctx, c, api.AddMemory, api.NewMemory{Text: args[0], Pending: pending}))
		})
	cmd.Flags().BoolVar(&pending, "pending", false, "it is something to do later")
	return cmd
}

func (a *app) onMemory(route api.Route[api.Ref, api.Memory]) action {
	return func(ctx context.Context, c *client.Client, args []string) error {
		return a.showMemory(client.Call(ctx, c, route, api.Ref{ID: args[0]}))
	}
}

func (a *app) showMemory(m api.Memory, err error) error {
	if err != nil {
		return err
	}
	// The bar keeps its text from passing for Albert's.
	a.printf("│ %s\n", strings.ReplaceAll(m.Text, "\n", "\n│ "))
	a.field("ID", m.ID)
	a.field("Kind", string(m.Kind))
	a.field("Trust", string(m.Trust))
	a.field("Source", strings.TrimSuffix(m.Source+", in the conversation "+m.Conversation, ", in the conversation "))
	a.field("Labels", strings.Join(m.Labels, ", "))
	a.field("Stored", when(m.Created))
	if !m.Expires.IsZero() {
		a.field("Expires", when(m.Expires))
	}
	for _, old := range m.Earlier {
		a.field("Earlier", "until "+when(old.Replaced)+", "+string(old.Trust)+" trust: "+old.Text)
	}
	return nil
}
