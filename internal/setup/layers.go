package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/layer"
	"albert/internal/sandbox"
)

// Layers describes what the agent can reach. Albert's home, its binary and the
// usual places of credentials are hidden.
func (s *Sealed) Layers() (layer.Map, error) {
	m, err := layers(s.Dir, s.Config)
	if err != nil {
		return layer.Map{}, err
	}
	m.Guarded = s.Constitution.Policy.Guarded()
	return m, nil
}

// ToolchainBins lists the folders that join PATH in the sandbox.
func (s *Sealed) ToolchainBins() []string { return expandAll(s.Config.ToolchainBins) }

func layers(dir string, c config.Config) (layer.Map, error) {
	user, err := UserHome()
	if err != nil {
		return layer.Map{}, err
	}
	binary, err := os.Executable()
	if err != nil {
		return layer.Map{}, fmt.Errorf("find Albert's own binary: %w", err)
	}
	m := layer.Map{System: sandbox.SystemRoots()}
	for _, pattern := range c.HiddenPatterns {
		if rest, found := strings.CutPrefix(pattern, "~/"); found {
			pattern = escapeGlob(user) + "/" + rest
		}
		m.Patterns = append(m.Patterns, pattern)
	}
	for _, path := range append(layer.HiddenPaths(user), dir, binary) {
		// Where a hidden path is a link, its target is hidden too.
		m.Hidden = appendNew(appendNew(m.Hidden, path), resolve(path))
	}
	workspaces, references, toolchains := expandAll(c.Workspaces), expandAll(c.References), expandAll(c.Toolchains)
	if m.Workspaces, err = folders(dir, "workspaces", workspaces); err != nil {
		return layer.Map{}, err
	}
	if m.References, err = folders(dir, "references", references); err != nil {
		return layer.Map{}, err
	}
	for _, path := range toolchains {
		// Version managers remove toolchains, which is no reason to stop.
		root, err := filepath.EvalSymlinks(path)
		if err != nil || layer.WithinAny(root, m.System) {
			continue
		}
		if err := layer.CheckFolder(root, user, resolve(dir)); err != nil {
			return layer.Map{}, fmt.Errorf("toolchains: %w", err)
		}
		m.System = append(m.System, root)
	}
	for _, path := range m.References {
		if slices.Contains(m.Workspaces, path) {
			return layer.Map{}, fmt.Errorf("%q is both a workspace and a reference; keep one of the two", path)
		}
	}
	for _, path := range slices.Concat(workspaces, references, toolchains) {
		if link := agentLink(path, m.Workspaces); link != "" {
			return layer.Map{}, fmt.Errorf("the folder %q is reached through %q, a link that the agent can change; declare the folder by its real path", path, link)
		}
	}
	return m, checkIsolation(c, c.Workspaces)
}

// folders resolves and checks the folders that the config lists under key.
func folders(dir, key string, paths []string) (resolved []string, err error) {
	for _, path := range paths {
		folder, err := Folder(dir, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		if !home.IsFolder(folder) {
			return nil, fmt.Errorf("%s: the folder %q is missing; put it back, or `albert folders add` its new place and `albert folders remove` this one", key, path)
		}
		resolved = appendNew(resolved, folder)
	}
	return resolved, nil
}

// Folder gives the real path of a folder that the owner named, or says why the
// Albert in dir cannot have it. The folder need not exist.
func Folder(dir, name string) (string, error) {
	user, err := UserHome()
	if err != nil {
		return "", err
	}
	path, err := filepath.Abs(home.Expand(name))
	if err != nil {
		return "", err
	}
	path = resolve(path)
	if err := layer.CheckFolder(path, user, resolve(dir)); err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		return "", fmt.Errorf("%q is a file; name a folder", path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w; name a folder that you can open", err)
	}
	return path, nil
}

// UserHome is the real path of the owner's home folder.
func UserHome() (string, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find your home folder: %w; set HOME", err)
	}
	return resolve(user), nil
}

// agentLink finds a symbolic link on the way to path that lies in a workspace.
// By pointing it elsewhere, the agent could choose what the next start declares.
func agentLink(path string, workspaces []string) string {
	const mostLinks = 255
	at, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0 && links < mostLinks; {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			at = next
			continue
		}
		if layer.WithinAny(at, workspaces) {
			return next
		}
		if filepath.IsAbs(target) {
			at = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
		links++
	}
	return ""
}

// resolve follows the links in the part of an absolute path that exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolve(parent), filepath.Base(path))
}

func expandAll(paths []string) (expanded []string) {
	for _, path := range paths {
		expanded = append(expanded, filepath.Clean(home.Expand(path)))
	}
	return expanded
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func escapeGlob(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(path)
}
