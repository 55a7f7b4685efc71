package api

import "encoding/json"

var (
	// ListServers lists the MCP servers.
	ListServers = Route[None, []MCPServer]{"/v1/mcp/list", Owner}
	// InspectServer copies a server's code and asks it for its tools. Nothing is
	// added until ConfirmServer.
	InspectServer = Route[NewMCPServer, MCPServer]{"/v1/mcp/inspect", Admin}
	// ReinspectServer asks the server of that name for its tools again. Nothing
	// changes until ConfirmServer.
	ReinspectServer = Route[Ref, MCPServer]{"/v1/mcp/reinspect", Admin}
	// ConfirmServer saves the server that was last inspected, given its id, reseals and restarts.
	ConfirmServer = Route[Ref, None]{"/v1/mcp/confirm", Admin}
	// DeclareTools sets the effects of MCP tools, reseals and restarts.
	DeclareTools = Route[ToolDeclaration, None]{"/v1/mcp/declare", Admin}
	// RemoveServer removes the server of that name and its token, reseals and restarts.
	RemoveServer = Route[Ref, None]{"/v1/mcp/remove", Admin}
)

// MCPGrants is all that a local server gets besides its own code.
type MCPGrants struct {
	// Reads and Writes are folders within the declared ones.
	Reads  []string `json:"reads,omitempty"`
	Writes []string `json:"writes,omitempty"`
	Hosts  []string `json:"hosts,omitempty"`
	// Credentials name secrets, for which it gets stand-ins.
	Credentials []string `json:"credentials,omitempty"`
	// Env holds NAME=value settings, which are not secret.
	Env []string `json:"env,omitempty"`
}

// NewMCPServer is a server to add: a URL, or else a command.
type NewMCPServer struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	// Token is sent to URL as a bearer token.
	Token string `json:"token,omitempty"`
	// Command names files by their full paths.
	Command []string `json:"command,omitempty"`
	// Code is the folder to copy, if not the one that Command suggests.
	Code string `json:"code,omitempty"`
	// Package is what Code was downloaded as, if it was.
	Package string    `json:"package,omitempty"`
	Grants  MCPGrants `json:"grants,omitzero"`
	// TimeoutSeconds is how long a call may take. Zero takes 60.
	TimeoutSeconds int `json:"timeout_seconds,omitempty"`
}

// MCPServer is a server as the owner sees it.
type MCPServer struct {
	// ID is the hash of all that is confirmed.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Source is its URL, its package, or the place that its code was copied from.
	Source string `json:"source"`
	// Facts say what it runs and what it can reach.
	Facts []Detail  `json:"facts"`
	Tools []MCPTool `json:"tools"`
	// Warnings are what the owner must be told before confirming.
	Warnings []string `json:"warnings"`
}

// MCPTool is a server's tool. Its text is untrusted.
type MCPTool struct {
	// Name is SERVER__tool.
	Name        string          `json:"name"`
	State       ToolState       `json:"state"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	Effects     DeclaredEffects `json:"effects"`
	Tier        int             `json:"tier"`
}

// ToolDeclaration gives the effects of MCP tools. Empty effects withdraw a declaration.
type ToolDeclaration struct {
	// Tools are each SERVER__tool, or SERVER for all of its tools.
	Tools   []string        `json:"tools"`
	Effects DeclaredEffects `json:"effects"`
}
