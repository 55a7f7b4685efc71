package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"albert/internal/layer"
)

// downloader starts a package manager, which runs outside the sandbox and so
// must take no program or setting from a workspace. An activated virtual
// environment would otherwise let the agent choose the npm, node, uv or python.
type downloader struct {
	dir        string
	workspaces []string
}

func (d downloader) command(ctx context.Context, program string, arguments ...string) (*exec.Cmd, error) {
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || d.editable(dir)
	})
	program, err := findProgram(program, path)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(d.refuseEditable(program), d.refuseEditable(d.dir)); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), d.namesEditable), "PATH="+strings.Join(path, ":"))
	cmd.Dir, cmd.WaitDelay = d.dir, time.Second
	return cmd, nil
}

func findProgram(program string, path []string) (string, error) {
	if strings.Contains(program, "/") {
		return fullPath(program), nil
	}
	for _, dir := range path {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("there is no %s on your PATH outside the workspaces; install it, or install the server yourself and name its program", program)
}

func (d downloader) refuseEditable(name string) error {
	if d.editable(name) {
		return fmt.Errorf("%s is in a workspace, where the agent could have changed it, and a download is not sandboxed; use one outside", name)
	}
	return nil
}

// namesEditable reports whether a NAME=value setting has a workspace's path in it.
func (d downloader) namesEditable(setting string) bool {
	return slices.ContainsFunc(d.workspaces, func(dir string) bool { return strings.Contains(setting, dir+"/") }) ||
		slices.ContainsFunc(strings.FieldsFunc(setting, func(r rune) bool { return strings.ContainsRune("=: ", r) }), d.editable)
}

// editable reports whether a full path ends in a workspace, or passes through one.
func (d downloader) editable(name string) bool {
	for ; filepath.IsAbs(name) && name != filepath.Dir(name); name = filepath.Dir(name) {
		if resolved, err := filepath.EvalSymlinks(name); err == nil && layer.WithinAny(resolved, d.workspaces) {
			return true
		}
	}
	return false
}
