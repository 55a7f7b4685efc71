package mcp

import (
	"fmt"
	"os"
	"slices"

	"albert/api"
	"albert/internal/home"
	"albert/internal/layer"
	"albert/internal/registry"
	"albert/internal/workspace"
)

// mounts narrows a conversation's folders to those that the server was granted.
// What is hidden or read-only within them stays so.
func mounts(files *workspace.View, server registry.Server) (workspace.Mounts, error) {
	grants := server.Grants
	if err := checkFolders(files, grants); err != nil {
		return workspace.Mounts{}, err
	}
	all, err := files.Mounts()
	if err != nil {
		return all, err
	}
	// It starts in an empty folder, where an interpreter finds no module or setting.
	m := workspace.Mounts{Dir: "/tmp", System: all.System, Masks: all.Masks}
	for _, dir := range grants.Writes {
		if !layer.WithinAny(dir, m.Workspaces) {
			m.Workspaces = append(m.Workspaces, dir)
		}
	}
	for _, dir := range slices.Concat(grants.Reads, all.ReadOnly) {
		switch {
		case layer.WithinAny(dir, m.Workspaces):
			m.ReadOnly = append(m.ReadOnly, dir)
		case slices.Contains(grants.Reads, dir):
			m.References = append(m.References, dir)
		}
	}
	for _, dir := range slices.Concat(m.Workspaces, m.References) {
		if slices.ContainsFunc(m.Masks, func(mask workspace.Mask) bool { return layer.Within(dir, mask.Path) }) {
			return m, fmt.Errorf("its folder %s is hidden", dir)
		}
	}
	// A full path in the copy must not lead back to code that the agent can edit.
	if info, err := os.Lstat(server.Origin); err == nil && files.Of(server.Origin).Layer == layer.Workspace &&
		layer.WithinAny(server.Origin, slices.Concat(m.Workspaces, m.References)) {
		m.Masks = append(slices.Clip(m.Masks), workspace.Mask{Path: server.Origin, Dir: info.IsDir()})
	}
	return m, nil
}

func checkFolders(files *workspace.View, grants api.MCPGrants) error {
	for _, dir := range slices.Concat(grants.Reads, grants.Writes) {
		path, err := files.Resolve(dir)
		switch {
		case err != nil:
			return err
		case path.Name != dir:
			return fmt.Errorf("its folder %s has become a link; put the folder back", dir)
		case files.Masked(dir):
			return fmt.Errorf("its folder %s is hidden", dir)
		case path.Layer != layer.Workspace && path.Layer != layer.Reference:
			return fmt.Errorf("its folder %s lies outside the declared ones; declare it with `albert folders add`", dir)
		case path.Layer != layer.Workspace && slices.Contains(grants.Writes, dir):
			return fmt.Errorf("its folder %s is read-only; grant it with --read", dir)
		case !home.IsFolder(dir):
			return fmt.Errorf("its folder %s is missing", dir)
		}
	}
	return nil
}

func isSystem(files *workspace.View, name string) bool {
	path, err := files.Resolve(name)
	return err == nil && path.Layer == layer.System && files.Of(name).Layer != layer.Workspace
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
