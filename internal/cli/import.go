package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/home"
	"albert/internal/importer"
	"albert/internal/visible"
)

// memoryBatch keeps a request of the longest memories within the API's limit.
const memoryBatch = 500

func (a *app) importCommand() *cobra.Command {
	var yes, dryRun bool
	var workspace string
	openclaw := a.command("openclaw [DIR]", "Import memory, persona, skills and jobs from OpenClaw, after a preview",
		"albert import openclaw\nalbert import openclaw /mnt/old/.openclaw --dry-run", func(ctx context.Context, c *client.Client, args []string) error {
			user, _ := os.UserHomeDir() // Without one, the error names the folder that was tried.
			dir, err := filepath.Abs(cmp.Or(append(args, os.Getenv("OPENCLAW_STATE_DIR"), filepath.Join(user, ".openclaw"))...))
			if err == nil && workspace != "" {
				workspace, err = filepath.Abs(workspace)
			}
			if err != nil {
				return err
			}
			plan := importPlan{app: a, client: c}
			if plan.Found, err = importer.OpenClaw(ctx, dir, workspace); err != nil {
				return err
			}
			return plan.run(ctx, yes, dryRun)
		})
	openclaw.Flags().BoolVarP(&yes, "yes", "y", false, "import what is shown without asking")
	openclaw.Flags().BoolVar(&dryRun, "dry-run", false, "show the preview, and import nothing")
	openclaw.Flags().StringVar(&workspace, "workspace", "", "OpenClaw's workspace, if its config does not lead there")
	cmd := group("import", "Bring over what another assistant has kept", openclaw)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

// importPlan is what was found, less what Albert has already.
type importPlan struct {
	importer.Found
	*app
	client *client.Client
	skills []importedSkill
}

type importedSkill struct {
	api.Skill
	folder string
}

func (p *importPlan) run(ctx context.Context, yes, dryRun bool) error {
	if err := errors.Join(p.planSkills(ctx), p.planJobs(ctx)); err != nil {
		return err
	}
	if p.Persona != "" {
		if _, _, err := p.joinedPersona(); err != nil {
			p.Persona = ""
			p.LeaveOut("the persona", err.Error())
		}
	}
	p.show()
	if dryRun || len(p.Memory)+len(p.Persona)+len(p.skills)+len(p.Jobs) == 0 {
		p.printf("Nothing was imported.\n")
		return nil
	}
	if err := p.agree(yes, "Import all this?"); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{p.addMemory, p.addPersona, p.addSkills, p.addJobs} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("%w\nThe import stopped there. Running it again adds only the rest", err)
		}
	}
	return nil
}

func (p *importPlan) planSkills(ctx context.Context) error {
	taken, err := all(api.ListSkills)(ctx, p.client)
	if err != nil {
		return err
	}
	for _, folder := range p.Skills {
		skill, err := client.Call(ctx, p.client, api.InspectSkill, api.Ref{ID: folder})
		switch {
		case err != nil:
			p.LeaveOut("the skill "+filepath.Base(folder), err.Error())
		case slices.ContainsFunc(taken, func(other api.Skill) bool { return other.Name == skill.Name }):
			p.LeaveOut("the skill "+skill.Name, "there is one of that name already")
		default:
			taken, p.skills = append(taken, skill), append(p.skills, importedSkill{skill, folder})
		}
	}
	return nil
}

func (p *importPlan) planJobs(ctx context.Context) error {
	taken, err := all(api.ListJobs)(ctx, p.client)
	p.Jobs = slices.DeleteFunc(p.Jobs, func(job api.NewJob) bool {
		known := slices.ContainsFunc(taken, func(other api.Job) bool { return strings.EqualFold(other.Name, job.Name) })
		if known {
			p.LeaveOut("the job "+job.Name, "there is one of that name already")
		}
		return known
	})
	return err
}

// joinedPersona gives the real path of persona.md, and its text with the import.
func (p *importPlan) joinedPersona() (path, text string, err error) {
	path = filepath.Join(p.home, home.Persona)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", err
	}
	if text, err = home.Text(data); err == nil {
		text, err = importer.JoinPersona(text, p.Persona)
	}
	return path, text, err
}

func (p *importPlan) show() {
	p.printf("From %s:\n", visible.Line(p.Workspace))
	if len(p.Memory) > 0 {
		p.printf("\nMemory, which is low-trust and expires in a year unless you promote it:\n")
		table(p.app, "FILE ENTRIES FIRST", p.Memory, func(notes importer.Notes) []string {
			return []string{notes.File, fmt.Sprint(len(notes.Texts)), brief(notes.Texts[0])}
		})
	}
	if p.Persona != "" {
		p.printf("\nPersona, added after yours. The agent will take it for your own words:\n")
		p.quote(strings.TrimSpace(p.Persona))
	}
	for _, skill := range p.skills {
		p.printf("\nThe skill in %s:\n", visible.Line(skill.folder))
		p.showSkill(skill.Skill)
	}
	for _, job := range p.Jobs {
		paused := map[bool]string{true: ", paused"}[job.Paused]
		p.printf("\nThe job %s, at %q in %s%s, with no site, account, recipient or credential:\n", job.Name, job.Cron, cmp.Or(job.Zone, "your zone"), paused)
		p.quote(job.Prompt)
	}
	p.printf("\nLeft out:\n")
	for _, omission := range p.LeftOut {
		p.printf("  %s\n", visible.Line(omission.What+": "+omission.Why))
	}
	p.printf("\n")
}

func (p *importPlan) addMemory(ctx context.Context) error {
	var total api.MemoriesImported
	for _, notes := range p.Memory {
		for texts := range slices.Chunk(notes.Texts, memoryBatch) {
			counts, err := client.Call(ctx, p.client, api.ImportMemories, api.MemoryImport{Source: "OpenClaw's " + notes.File, Texts: texts})
			if err != nil {
				return fmt.Errorf("%s: %w", visible.Line(notes.File), err)
			}
			total.Added, total.Known = total.Added+counts.Added, total.Known+counts.Known
		}
	}
	p.printf("Memory: %d new, %d known already. `albert memory list` shows it.\n", total.Added, total.Known)
	return nil
}

func (p *importPlan) addPersona(context.Context) error {
	if p.Persona == "" {
		return nil
	}
	path, text, err := p.joinedPersona()
	if err == nil {
		err = home.WriteFile(path, []byte(text))
	}
	if err == nil {
		p.printf("Added the persona to %s.\n", path)
	}
	return err
}

func (p *importPlan) addSkills(ctx context.Context) error {
	for _, shown := range p.skills {
		// Each install restarts Albert, which forgets the copies that were only inspected.
		now, err := client.Call(ctx, p.client, api.InspectSkill, api.Ref{ID: shown.folder})
		if err != nil {
			return err
		}
		if now.Hash != shown.Hash {
			return fmt.Errorf("the skill %s has changed since the preview", shown.Name)
		}
		if err := reseal(ctx, p.app, p.client, api.ConfirmSkill, api.Ref{ID: shown.Hash}, "Installed the skill "+shown.Name+"."); err != nil {
			return err
		}
	}
	return nil
}

func (p *importPlan) addJobs(ctx context.Context) error {
	for _, job := range p.Jobs {
		added, err := client.Call(ctx, p.client, api.AddJob, job)
		if err != nil {
			return fmt.Errorf("the job %s: %w", job.Name, err)
		}
		p.printf("Added the job %s: %s.\n", added.Name, added.Schedule)
	}
	return nil
}
