// Package mcp offers the tools of MCP servers to the agent.
package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/mcp"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/tool/declared"
	"albert/internal/weblink"
)

// listedBytes is how much of each request the tools of all servers may take.
const listedBytes = 8 << 10

// Tools gives the servers' tools. Those of a server that does not fit in the
// request are unlisted, and two more tools find and call them.
func Tools(client *mcp.Client, servers []registry.Server) (tools []tool.Tool) {
	var unlisted catalogue
	room := listedBytes
	for _, server := range servers {
		own, size := make([]tool.Tool, len(server.Tools)), 0
		for i, t := range server.Tools {
			var schema bytes.Buffer
			_ = json.Compact(&schema, t.Schema) // it was parsed as JSON
			own[i] = tool.Tool{Name: t.Name, Description: t.Description, Schema: schema.Bytes(), Describe: describe(client, server, t)}
			size += len(entry(own[i]))
		}
		if size <= room {
			room -= size
		} else {
			unlisted.add(server.Name, own)
		}
		tools = append(tools, own...)
	}
	return append(tools, unlisted.tools()...)
}

func describe(client *mcp.Client, server registry.Server, t registry.ServerTool) func(tool.Scope, json.RawMessage) (tool.Action, error) {
	if t.Effects.Changes == api.ChangesNothing {
		server.Grants.Reads, server.Grants.Writes = slices.Concat(server.Grants.Reads, server.Grants.Writes), nil
	}
	return func(scope tool.Scope, arguments json.RawMessage) (tool.Action, error) {
		effects, err := Effects(client, scope, server, t)
		if err != nil {
			return tool.Action{}, err
		}
		call := declared.Call{Declaration: t.Effects, Schema: t.Schema, Arguments: arguments}
		return call.Complete(scope, tool.Action{
			Effects: effects, Contained: mcp.Contained(server),
			Run: func(ctx context.Context) (tool.Result, error) {
				if now, err := Effects(client, scope, server, t); err == nil && !slices.Equal(now.Destinations, effects.Destinations) {
					return tool.Result{}, errors.New("a credential's hosts changed while the call waited; ask again")
				}
				outcome, err := client.Call(ctx, mcp.Target{Server: server, Files: scope.Files}, t, arguments)
				if err != nil {
					return tool.Result{}, err
				}
				return render(ctx, outcome, client.Secrets.Scrub, scope.MaxResult), nil
			},
		})
	}
}

// Effects adds all that the server can reach to what the owner declared of the
// tool, so that no declaration hides it.
func Effects(client *mcp.Client, scope tool.Scope, server registry.Server, t registry.ServerTool) (gate.Effects, error) {
	effects, err := t.Effects.Effects(scope)
	if err != nil {
		return effects, err
	}
	reached, err := destinations(client, server)
	if err != nil {
		return effects, fmt.Errorf("the MCP server %q: %w", server.Name, err)
	}
	for _, destination := range reached {
		if effects.Labels |= gate.Untrusted; !slices.Contains(effects.Destinations, destination) {
			effects.Destinations = append(effects.Destinations, destination)
		}
	}
	for _, dir := range slices.Concat(server.Grants.Reads, server.Grants.Writes) {
		effects.Reads = append(effects.Reads, scope.Files.Of(dir))
		effects.Labels |= gate.Private | gate.Untrusted
	}
	effects.Credentials = server.Grants.Credentials
	return effects, nil
}

func destinations(client *mcp.Client, server registry.Server) ([]gate.Destination, error) {
	if server.URL == "" {
		return client.Broker.Effects(mcp.Network(server))
	}
	link, err := weblink.Parse(server.URL)
	if err != nil {
		return nil, err
	}
	return []gate.Destination{link.Site()}, nil
}
