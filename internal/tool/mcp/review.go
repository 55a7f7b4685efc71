package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"albert/api"
	"albert/internal/mcp"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/visible"
)

// Review gives a server as the owner sees it, beside the tools accepted before.
func Review(client *mcp.Client, scope tool.Scope, server registry.Server, accepted []registry.ServerTool) (api.MCPServer, error) {
	id, err := registry.Hash(server)
	shown := api.MCPServer{
		ID: id, Name: server.Name, Source: cmp.Or(server.URL, server.Package, server.Origin, "the system"),
		Facts: facts(server), Tools: []api.MCPTool{}, Warnings: []string{},
	}
	before := map[string]string{}
	for _, t := range accepted {
		before[t.Name] = t.Hash
	}
	// What the server reaches is the same for each tool, and may take a look at the secrets.
	reach, unreachable := Effects(client, scope, server, registry.ServerTool{})
	if unreachable != nil {
		shown.Warnings = append(shown.Warnings, "No call can run: "+unreachable.Error())
	}
	for _, destination := range reach.Destinations {
		shown.Facts = append(shown.Facts, api.Detail{Name: "Sends to", Text: destination.Name})
	}
	for _, t := range server.Tools {
		effects, _ := t.Effects.Effects(scope) // a call reports the error
		effects.Destinations = append(effects.Destinations, reach.Destinations...)
		state := api.ToolChanged
		switch before[t.Name] {
		case "":
			state = api.ToolNew
		case t.Hash:
			state = api.ToolConfirmed
		}
		delete(before, t.Name)
		shown.Tools = append(shown.Tools, api.MCPTool{
			Name: t.Name, State: state, Description: t.Description, Schema: t.Schema,
			Effects: api.DeclaredEffects(t.Effects), Tier: int(effects.Tier()),
		})
	}
	for _, t := range accepted {
		if before[t.Name] != "" {
			shown.Warnings = append(shown.Warnings, t.Name+" is no longer offered.")
		}
	}
	if server.URL != "" {
		shown.Warnings = append(shown.Warnings, "It runs elsewhere. Albert decides which calls it gets, but not what it does with them.")
	}
	return shown, err
}

func facts(s registry.Server) (list []api.Detail) {
	add := func(name string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				list = append(list, api.Detail{Name: name, Text: text})
			}
		}
	}
	add("Runs", strings.Join(s.Command, " "))
	add("Pinned as", s.Code)
	add("Reads", s.Grants.Reads...)
	add("Writes", s.Grants.Writes...)
	add("Credential", s.Grants.Credentials...)
	add("Setting", s.Grants.Env...)
	if s.Token {
		add("Token", "the secret "+s.TokenName())
	}
	if mcp.Contained(s) {
		add("Network", "none")
	}
	add("Timeout", strconv.Itoa(s.TimeoutSeconds)+" s")
	return list
}

// Declare sets the effects of the named tools, or of all those of a named server.
func Declare(servers []registry.Server, declared api.ToolDeclaration) error {
	effects := registry.Declaration(declared.Effects)
	if err := effects.Check(); err != nil {
		return err
	}
	for _, name := range declared.Tools {
		found := false
		for _, server := range servers {
			for i, t := range server.Tools {
				if name == t.Name || name == server.Name {
					server.Tools[i].Effects, found = effects, true
				}
			}
		}
		if !found {
			return fmt.Errorf("there is no MCP tool or server %q; see `albert mcp list`", visible.Clip(name, 80))
		}
	}
	return nil
}

// Find gives the place of the server with that name, or an error for the owner.
func Find(servers []registry.Server, name string) (int, error) {
	at := slices.IndexFunc(servers, func(s registry.Server) bool { return s.Name == name })
	if at < 0 {
		return at, api.NotFound("there is no MCP server %q; see `albert mcp list`", visible.Clip(name, 80))
	}
	return at, nil
}
