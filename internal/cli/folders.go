package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/config"
	"albert/internal/setup"
	"albert/internal/visible"
)

// declaredFolder is one row of `albert folders list`. Its id is its path.
type declaredFolder struct {
	ID    string `json:"id"`
	Layer string `json:"layer"`
}

func (a *app) foldersCommand() *cobra.Command {
	list := listing[declaredFolder]{
		short: "List the workspaces and references", example: "albert folders list",
		fetch: declaredFolders, empty: "No folders are declared.", header: "LAYER FOLDER",
		row: func(f declaredFolder) []string { return []string{f.Layer, f.ID} },
	}.command(a)

	var reference bool
	add := plainCommand("add FOLDER", "Add a workspace or a reference, reseal and restart",
		"albert folders add ~/Documents/taxes\nalbert folders add --reference ~/Books",
		func(ctx context.Context, args []string) error {
			folder, err := setup.Folder(a.home, args[0])
			if err != nil {
				return err
			}
			err = a.changeFolders(ctx, func(s *api.Settings) error { return declare(s, folder, reference) })
			if err == nil && reference {
				a.printf("Albert may now read %s.\n", visible.Line(folder))
			} else if err == nil {
				a.printf("Albert may now read and change %s.\n", visible.Line(folder))
			}
			return err
		})
	add.Flags().BoolVar(&reference, "reference", false, "let Albert read it, and not change it")

	remove := plainCommand("remove FOLDER", "Take a folder away from Albert; its files stay", "albert folders remove ~/Documents/taxes",
		func(ctx context.Context, args []string) error {
			err := a.changeFolders(ctx, func(s *api.Settings) error { return undeclare(s, args[0]) })
			if err == nil {
				a.printf("Removed %s from Albert's folders.\n", visible.Line(args[0]))
			}
			return err
		})
	return group("folders", "Choose the folders that Albert may use", list, add, remove)
}

// changeFolders goes through the orchestrator, unless a missing folder keeps that from starting.
func (a *app) changeFolders(ctx context.Context, change func(*api.Settings) error) error {
	files, _ := setup.Read(a.home) // connecting explains any failure
	if c, _ := config.Parse(files.Config); len(setup.MissingFolders(c)) == 0 {
		return a.connected(ctx, func(c *client.Client) error { return a.changeSettings(ctx, c, change) })
	}
	sealed, err := setup.Open(a.home, a.passphrase)
	if err != nil {
		return err
	}
	settings := api.Settings{Workspaces: slices.Clone(sealed.Config.Workspaces), References: slices.Clone(sealed.Config.References)}
	if err := change(&settings); err != nil {
		return err
	}
	if err := sealed.Announce("the owner asked to change the folders"); err != nil {
		return err
	}
	if err := sealed.ReplaceFolders(settings.Workspaces, settings.References); err != nil {
		return err
	}
	missing := setup.MissingFolders(config.Config{Workspaces: settings.Workspaces, References: settings.References})
	for _, folder := range missing {
		a.warnOf([]string{fmt.Sprintf("%q is missing, so the change is not in force until you put it back or `albert folders remove` it", folder)})
	}
	if len(missing) > 0 {
		return nil
	}
	return a.restart(ctx)
}

func declaredFolders(ctx context.Context, c *client.Client) ([]declaredFolder, error) {
	settings, err := client.Call(ctx, c, api.GetSettings, api.None{})
	var folders []declaredFolder
	for _, folder := range settings.Workspaces {
		folders = append(folders, declaredFolder{folder, "workspace"})
	}
	for _, folder := range settings.References {
		folders = append(folders, declaredFolder{folder, "reference"})
	}
	return folders, err
}

var errLastWorkspace = errors.New("that is the only workspace; add another first, with `albert folders add`")

// declare puts a folder in one layer, and takes it out of the other.
func declare(s *api.Settings, folder string, reference bool) error {
	into, other := &s.Workspaces, &s.References
	if reference {
		into, other = other, into
	}
	*other = slices.DeleteFunc(*other, sameFolder(folder))
	if !slices.ContainsFunc(*into, sameFolder(folder)) {
		*into = append(*into, folder)
	}
	if len(s.Workspaces) == 0 {
		return errLastWorkspace
	}
	return nil
}

func undeclare(s *api.Settings, folder string) error {
	before := len(s.Workspaces) + len(s.References)
	s.Workspaces = slices.DeleteFunc(s.Workspaces, sameFolder(folder))
	s.References = slices.DeleteFunc(s.References, sameFolder(folder))
	switch {
	case len(s.Workspaces)+len(s.References) == before:
		return fmt.Errorf("%q is not one of Albert's folders; see `albert folders list`", folder)
	case len(s.Workspaces) == 0:
		return errLastWorkspace
	}
	return nil
}

// sameFolder matches any spelling of a folder, which need not exist any more.
func sameFolder(name string) func(string) bool {
	return func(other string) bool { return realPath(name) == realPath(other) }
}

func realPath(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if user, err := setup.UserHome(); err == nil {
			name = filepath.Join(user, rest)
		}
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	return name
}
