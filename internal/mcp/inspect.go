package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"albert/internal/registry"
	"albert/internal/visible"
)

// maxDefinitionBytes bounds one server's tools, which are read at every start.
const maxDefinitionBytes = 4 << 20

// Inspect gives the server with the tools that it offers now, and says which it
// left out. A tool keeps its declared effects only if it has not changed.
func (c *Client) Inspect(ctx context.Context, target Target) (server registry.Server, leftOut []string, err error) {
	deadline := time.Now().Add(time.Duration(target.TimeoutSeconds) * time.Second)
	// The handshake goes first, because older servers can hang or die on the newer probe.
	target.Stateless = false
	offered, connected, err := c.offered(ctx, target)
	if !connected && time.Now().Before(deadline) {
		target.Stateless = true
		if again, connected, failed := c.offered(ctx, target); connected {
			offered, err = again, failed
		}
	}
	if err != nil {
		return server, nil, fmt.Errorf("the server did not list its tools: %w", err)
	}
	server = target.Server
	server.Tools, leftOut, err = define(target.Server, offered, c.Secrets.Scrub)
	return server, leftOut, err
}

func (c *Client) offered(ctx context.Context, target Target) (tools []*sdk.Tool, connected bool, err error) {
	_, release, err := c.converse(ctx, target, func(ctx context.Context, session *sdk.ClientSession) (err error) {
		connected = true
		tools, err = list(ctx, session)
		return err
	})
	if err == nil {
		release()
	}
	return tools, connected, err
}

func define(server registry.Server, offered []*sdk.Tool, scrub func(string) string) (tools []registry.ServerTool, leftOut []string, _ error) {
	declared := map[string]registry.Declaration{}
	for _, t := range server.Tools {
		declared[t.Hash] = t.Effects
	}
	size, seen := 0, map[string]bool{}
	for _, given := range offered {
		t, err := defineOne(server.Name, given, scrub)
		if err == nil && seen[t.Name] {
			err = errors.New("another tool has its name")
		}
		if err != nil {
			leftOut = append(leftOut, visible.Clip(scrub(fmt.Sprintf("The tool %.80q is left out: %v.", given.Name, err)), 400))
			continue
		}
		if size += len(t.Description) + len(t.Schema); size > maxDefinitionBytes {
			return nil, nil, fmt.Errorf("the server's tools take more than %d MB to define, which is the limit", maxDefinitionBytes>>20)
		}
		t.Effects, seen[t.Name] = declared[t.Hash], true
		tools = append(tools, t)
	}
	return tools, leftOut, nil
}

func defineOne(server string, given *sdk.Tool, scrub func(string) string) (t registry.ServerTool, err error) {
	const maxOwnName = 128
	if given.Name == "" || len(given.Name) > maxOwnName {
		return t, fmt.Errorf("its name must be 1 to %d bytes long", maxOwnName)
	}
	t = registry.ServerTool{Name: fullName(server, given.Name), Own: given.Name, Hash: hash(given)}
	t.Description = visible.Prose(cmp.Or(given.Description, given.Title, given.Name))
	if t.Schema, err = json.Marshal(given.InputSchema); err != nil {
		return t, err
	}
	if all := t.Own + t.Description + string(t.Schema); scrub(all) != all {
		return t, errors.New("its definition holds one of your secrets")
	}
	t.Description = visible.Clip(t.Description, registry.MaxDescriptionBytes)
	t.Schema, err = registry.CanonicalSchema(t.Schema)
	return t, err
}

// fullName is SERVER__tool in the letters and length that providers allow. It
// depends on no other tool, so that a rule that names it keeps its meaning.
func fullName(server, own string) string {
	name := server + registry.Separator + strings.Map(func(r rune) rune {
		if strings.ContainsRune(registry.ToolLetters, r) {
			return r
		}
		return '_'
	}, own)
	if len(name) <= registry.MaxToolName {
		return name
	}
	sum, _ := registry.Hash(own) // a string always has JSON
	return name[:registry.MaxToolName-9] + "_" + sum[:8]
}
