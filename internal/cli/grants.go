package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/visible"
)

func (a *app) grantsCommand() *cobra.Command {
	list := listing[api.Grant]{
		short: "List the grants in force", example: "albert grants list",
		fetch: all(api.ListGrants), empty: "No grants are in force.", header: "ID CONVERSATION EXPIRES ACCESS TO",
		row: func(g api.Grant) []string {
			return []string{g.ID, g.Conversation, when(g.Expires), grantAccess(g), g.Folder + g.Destination}
		},
	}.command(a)

	var request api.FolderGrant
	add := a.command("add FOLDER", "Open one more folder to one conversation, for an hour",
		"albert grants add ~/Downloads --write --conversation k3f7q2m5x6ab",
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			if request.Folder, err = filepath.Abs(args[0]); err != nil {
				return err
			}
			target := resumption{id: request.Conversation, latest: request.Conversation == ""}
			if request.Conversation, err = target.find(ctx, c); err != nil {
				return err
			}
			grant, err := client.Call(ctx, c, api.GrantFolder, request)
			if err == nil {
				a.printf("Grant %s: conversation %s may %s %s until %s.\n",
					grant.ID, grant.Conversation, grantAccess(grant), visible.Line(grant.Folder), when(grant.Expires))
			}
			return err
		})
	add.Flags().StringVar(&request.Conversation, "conversation", "", "the conversation's `ID` (default: the latest)")
	add.Flags().BoolVar(&request.Write, "write", false, "also allow changes")
	revoke := a.command("revoke ID", "End a grant", "albert grants revoke k3f7q2m5x6ab", a.onRef(api.RevokeGrant, "Revoked"))
	return group("grants", "Lend a folder to one conversation", list, add, revoke)
}

func grantAccess(grant api.Grant) string {
	if grant.Write && grant.Tool == "" {
		return "write"
	}
	return cmp.Or(grant.Tool, "read")
}
