package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/terminal"
)

// resumption says which conversation to go on with. Its zero value starts a new one.
type resumption struct {
	id     string
	latest bool
}

func (r *resumption) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.id, "conversation", "", "go on with the conversation that has this `ID`")
	cmd.Flags().BoolVarP(&r.latest, "continue", "c", false, "go on with the latest conversation")
	cmd.MarkFlagsMutuallyExclusive("conversation", "continue")
}

func (r resumption) find(ctx context.Context, c *client.Client) (string, error) {
	if !r.latest {
		return r.id, nil
	}
	recent, err := client.Call(ctx, c, api.ListConversations, api.Page{Limit: 1})
	if err != nil {
		return "", err
	}
	if len(recent) == 0 {
		return "", errors.New("there is no conversation yet; start one with `albert chat`")
	}
	return recent[0].ID, nil
}

func (a *app) conversationsCommand() *cobra.Command {
	var page api.Page
	list := listing[api.Conversation]{
		short: "List conversations, latest first", example: "albert conversations list",
		fetch: func(ctx context.Context, c *client.Client) ([]api.Conversation, error) {
			return client.Call(ctx, c, api.ListConversations, page)
		},
		empty: "There are no conversations.", header: "ID UPDATED CHANNEL LABELS TITLE",
		row: func(c api.Conversation) []string {
			if c.Halted {
				c.Labels = append(c.Labels, "halted")
			}
			return []string{c.ID, when(c.Updated), c.Channel, strings.Join(c.Labels, ","), brief(c.Title)}
		},
	}.command(a)
	list.Flags().IntVar(&page.Limit, "limit", 100, "list at most `N`")
	list.Flags().IntVar(&page.Offset, "offset", 0, "skip the latest `N`")

	show := view(a, "show ID", "Print a conversation with its receipts", "albert conversations show k3f7q2m5x6ab",
		byID(api.GetConversation), func(transcript api.Transcript) {
			screen := terminal.NewScreen(a.out)
			for _, turn := range transcript.Turns {
				screen.Turn(turn)
			}
		})
	return group("conversations", "List, read and delete past conversations", list, show,
		a.command("delete ID", "Delete a conversation; its memories and audit entries stay",
			"albert conversations delete k3f7q2m5x6ab", a.onRef(api.DeleteConversation, "Deleted")))
}
