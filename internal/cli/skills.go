package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/visible"
	"albert/internal/wording"
)

func (a *app) skillsCommand() *cobra.Command {
	list := listing[api.Skill]{
		short: "List the installed skills", example: "albert skills list",
		fetch: all(api.ListSkills), empty: "No skill is installed.", header: "NAME DESCRIPTION",
		row: func(s api.Skill) []string { return []string{s.Name, brief(s.Description)} },
	}.command(a)
	var yes bool
	add := a.command("add DIR", "Show a SKILL.md folder, then install a pinned copy; nothing in it is run", "albert skills add ~/Downloads/meeting-notes",
		func(ctx context.Context, c *client.Client, args []string) error {
			return a.addSkill(ctx, c, args[0], yes)
		})
	add.Flags().BoolVarP(&yes, "yes", "y", false, "install it without asking")
	show := a.command("show NAME", "Print a skill's instructions and list its files", "albert skills show meeting-notes",
		func(ctx context.Context, c *client.Client, args []string) error {
			skill, err := client.Call(ctx, c, api.ShowSkill, api.Ref{ID: args[0]})
			if err == nil {
				a.showSkill(skill)
			}
			return err
		})
	remove := a.command("remove NAME", "Remove a skill", "albert skills remove meeting-notes", func(ctx context.Context, c *client.Client, args []string) error {
		return reseal(ctx, a, c, api.RemoveSkill, api.Ref{ID: args[0]}, "Removed "+visible.Line(args[0])+".")
	})
	return group("skills", "Install instructions that the agent loads when they fit", list, add, show, remove)
}

func (a *app) addSkill(ctx context.Context, c *client.Client, folder string, yes bool) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	skill, err := client.Call(ctx, c, api.InspectSkill, api.Ref{ID: folder})
	if err != nil {
		return err
	}
	a.showSkill(skill)
	if err := a.agree(yes, "Install this skill?"); err != nil {
		return err
	}
	return reseal(ctx, a, c, api.ConfirmSkill, api.Ref{ID: skill.Hash}, "Installed "+skill.Name+".")
}

func (a *app) showSkill(skill api.Skill) {
	a.quote(skill.Text)
	a.printf("\n")
	table(a, "FILE SIZE KIND", skill.Files, func(f api.SkillFile) []string {
		return []string{f.Name, wording.Size(f.Size), map[bool]string{true: "program", false: "file"}[f.Executable]}
	})
	a.printf("\n")
	a.field("Skill", skill.Name)
	a.field("Hash", skill.Hash)
	a.showWarnings(skill.Warnings)
}
