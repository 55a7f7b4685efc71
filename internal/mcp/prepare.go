package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/home"
	"albert/internal/layer"
	"albert/internal/leak"
	"albert/internal/pin"
	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/visible"
	"albert/internal/workspace"
)

const (
	defaultTimeoutSeconds = 60
	maxCodeFiles          = 200_000
	maxCodeBytes          = 2 << 30
)

// Prepare checks what the owner asks for, and pins a local server's code. It
// runs nothing. The notes are for the owner.
func (c *Client) Prepare(ctx context.Context, files *workspace.View, given api.NewMCPServer) (target Target, notes []string, err error) {
	target = Target{Files: files, NewToken: secret.New(given.Token), Server: registry.Server{
		Name: given.Name, URL: given.URL, Token: given.Token != "", Command: given.Command, Package: given.Package,
		Grants: given.Grants, TimeoutSeconds: cmp.Or(given.TimeoutSeconds, defaultTimeoutSeconds),
	}}
	if err := errors.Join(target.Check(), c.checkSecrets(given)); err != nil || given.URL != "" {
		return target, nil, err
	}
	if _, err := c.Broker.Effects(Network(target.Server)); err != nil {
		return target, nil, err
	}
	l, err := plan(files, given.Command, given.Code)
	if err != nil {
		return target, nil, err
	}
	if target.Grants, err = grantFolders(l, given.Grants); err != nil {
		return target, nil, err
	}
	if target.Command = l.argv; l.root == "" {
		return target, []string{"Its code is installed with the interpreter, so it is not pinned. The agent cannot change it, but an upgrade does."}, nil
	}
	copied, err := c.Pins.Add(ctx, pin.Source{
		Path: l.root, As: filepath.Base(l.root), MaxFiles: maxCodeFiles, MaxBytes: maxCodeBytes, Link: l.link,
		Hidden: files.Masked,
	})
	if len(copied.LeftOut) > 0 {
		notes = append(notes, "Hidden files, and links that lead elsewhere, were not copied: "+visible.Clip(strings.Join(copied.LeftOut, ", "), 300))
	}
	if target.Code = copied.Hash; given.Package == "" {
		target.Origin = l.root
	}
	return target, notes, err
}

// checkSecrets keeps secrets out of the registry, which is not encrypted.
func (c *Client) checkSecrets(given api.NewMCPServer) error {
	if !visible.IsToken(given.Token) {
		return errors.New(`the token must be one word, without "Bearer"`)
	}
	text := strings.Join(slices.Concat(given.Command, given.Grants.Env, []string{given.URL}), "\n")
	if c.Secrets.Scrub(text) != text || len(leak.Find(text)) > 0 {
		return errors.New("the command, URL or a setting holds a secret; use --token, or `albert secret set NAME --host HOST` and --credential NAME")
	}
	return nil
}

// grantFolders gives the granted folders by their real paths. A folder that the
// command names is granted as it was declared, unless a flag covers it.
func grantFolders(l launch, given api.MCPGrants) (g api.MCPGrants, err error) {
	g = given
	if g.Reads, err = realPaths(l.files, given.Reads); err != nil {
		return g, err
	}
	if g.Writes, err = realPaths(l.files, given.Writes); err != nil {
		return g, err
	}
	flagged := slices.Concat(g.Reads, g.Writes)
	for i, word := range l.argv {
		path, err := l.files.Resolve(word)
		if err != nil || !filepath.IsAbs(word) || !home.IsFolder(word) || path.Layer == layer.System {
			continue
		}
		switch l.argv[i] = path.Name; {
		case layer.WithinAny(path.Name, flagged):
		case path.Layer == layer.Workspace:
			g.Writes = append(g.Writes, path.Name)
		default:
			g.Reads = append(g.Reads, path.Name)
		}
	}
	g.Reads, g.Writes = slices.Compact(slices.Sorted(slices.Values(g.Reads))), slices.Compact(slices.Sorted(slices.Values(g.Writes)))
	for _, dir := range slices.Concat(g.Reads, g.Writes) {
		if layer.Within(dir, l.root) {
			return g, fmt.Errorf("its folder %s lies within its code, %s; keep the two apart, or name the code with --code", dir, l.root)
		}
	}
	return g, checkFolders(l.files, g)
}

func realPaths(files *workspace.View, names []string) (paths []string, _ error) {
	for _, name := range names {
		path, err := files.Resolve(name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path.Name)
	}
	return paths, nil
}
