package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/visible"
)

// Limits on MCP servers.
const (
	maxServers     = 50
	MaxServerTools = 2000
	// MaxToolName is what providers allow, for the server's name and the tool's together.
	MaxToolName = 64
)

// ToolLetters are those that providers allow in a tool's name.
const ToolLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

// Server is an MCP server: remote if it has a URL, and otherwise local.
type Server struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	// Token says that the secret TokenName is sent to URL.
	Token bool `json:"token,omitempty"`
	// Command is as the sandbox runs it.
	Command []string `json:"command,omitempty"`
	// Code is the hash of its pinned copy, which was taken from Origin or else
	// downloaded as Package. It is empty for a module of a system interpreter.
	Code    string        `json:"code,omitempty"`
	Origin  string        `json:"origin,omitempty"`
	Package string        `json:"package,omitempty"`
	Grants  api.MCPGrants `json:"grants,omitzero"`
	// Stateless says that it refuses the handshake of revisions before 2026-07-28.
	Stateless      bool         `json:"stateless,omitempty"`
	TimeoutSeconds int          `json:"timeout_seconds"`
	Tools          []ServerTool `json:"tools"`
}

// ServerTool is a server's tool, as the owner accepted it.
type ServerTool struct {
	// Name is SERVER__tool, and Own is the server's name for it.
	Name        string          `json:"name"`
	Own         string          `json:"own"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	// Hash covers the definition as the server gave it.
	Hash    string      `json:"hash"`
	Effects Declaration `json:"effects,omitzero"`
}

// TokenName names the secret that holds a remote server's token. It depends on
// the URL, so that a server that replaces this one cannot get the token.
func (s Server) TokenName() string {
	sum, _ := Hash(s.URL) // a string always has JSON
	return "mcp-" + s.Name + "-" + sum[:16]
}

// Check refuses a server that could not be used, or only unsafely.
func (s Server) Check() error {
	if err := errors.Join(CheckOwner(s.Name), checkAccountURL("URL", s.URL)); err != nil {
		return err
	}
	g := s.Grants
	switch {
	case (s.URL == "") == (len(s.Command) == 0):
		return errors.New("it needs either a URL or a command")
	case s.URL != "" && len(slices.Concat(g.Reads, g.Writes, g.Hosts, g.Credentials, g.Env)) > 0:
		return errors.New("only a local server can be given folders, hosts, credentials or settings")
	case s.URL == "" && s.Token:
		return errors.New("only a remote server takes a token; grant a local one a credential")
	case slices.ContainsFunc(g.Env, func(pair string) bool { return strings.Index(pair, "=") < 1 }):
		return errors.New("write each setting as NAME=value")
	case s.TimeoutSeconds < 1 || s.TimeoutSeconds > maxTimeoutSeconds:
		return fmt.Errorf("the timeout must be from 1 to %d seconds", maxTimeoutSeconds)
	case len(s.Tools) > MaxServerTools:
		return fmt.Errorf("it can have %d tools", MaxServerTools)
	case s.Code != "" && checkHash(s.Code) != nil:
		return checkHash(s.Code)
	}
	return s.checkTools()
}

func (s Server) checkTools() error {
	seen := map[string]bool{}
	for _, t := range s.Tools {
		err := t.Effects.Fits(t.Schema)
		if seen[t.Name] || !strings.HasPrefix(t.Name, s.Name+Separator) || !spelled(t.Name, MaxToolName, ToolLetters) {
			err = fmt.Errorf("it needs a name of its own that starts with %s", s.Name+Separator)
		}
		if err != nil {
			return fmt.Errorf("the tool %q: %w", visible.Clip(t.Name, 80), err)
		}
		seen[t.Name] = true
	}
	return nil
}

func checkServers(servers []Server, programs []ProgramTool) error {
	if len(servers) > maxServers {
		return fmt.Errorf("there can be %d MCP servers; make room with `albert mcp remove`", maxServers)
	}
	names := newNameList("MCP server", errors.New("another server or app has that name"))
	for _, t := range programs {
		names.taken[t.App()] = true
	}
	for _, s := range servers {
		if err := names.add(s.Name, s.Check()); err != nil {
			return err
		}
	}
	return nil
}
