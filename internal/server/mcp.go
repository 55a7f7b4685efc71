package server

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/mcp"
	"albert/internal/registry"
	mcptool "albert/internal/tool/mcp"
)

// mcpDesk serves the owner's routes for MCP servers.
type mcpDesk struct {
	*Server
	client  *mcp.Client
	servers []registry.Server
	drafts  drafts[mcp.Target]
}

// ServeMCP adds the routes that inspect, confirm and remove MCP servers.
func (s *Server) ServeMCP(mux *http.ServeMux, servers []registry.Server, client *mcp.Client) {
	m := &mcpDesk{Server: s, client: client, servers: servers}
	List(mux, api.ListServers, m.list)
	Handle(mux, api.InspectServer, func(ctx context.Context, given api.NewMCPServer) (api.MCPServer, error) {
		target, notes, err := m.client.Prepare(ctx, m.plainScope().Files, given)
		if err != nil {
			return api.MCPServer{}, api.Invalid("%v", err)
		}
		if _, missing := mcptool.Find(m.servers, given.Name); missing == nil {
			notes = append(notes, "It replaces the server of that name, and what you declared of its tools.")
		}
		return m.inspect(ctx, target, notes)
	})
	Handle(mux, api.ReinspectServer, func(ctx context.Context, ref api.Ref) (api.MCPServer, error) {
		at, err := mcptool.Find(m.servers, ref.ID)
		if err != nil {
			return api.MCPServer{}, err
		}
		return m.inspect(ctx, mcp.Target{Server: m.servers[at], Files: m.plainScope().Files}, nil)
	})
	Act(mux, api.ConfirmServer, m.confirm)
	Act(mux, api.DeclareTools, func(declared api.ToolDeclaration) error {
		return s.editRegistry("declared the effects of "+strings.Join(declared.Tools, ", "), func(file *registry.File) error {
			return mcptool.Declare(file.Servers, declared)
		})
	})
	Act(mux, api.RemoveServer, m.remove)
}

func (m *mcpDesk) list() ([]api.MCPServer, error) {
	list := []api.MCPServer{}
	for _, s := range m.servers {
		shown, err := mcptool.Review(m.client, m.plainScope(), s, s.Tools)
		if err != nil {
			return nil, err
		}
		list = append(list, shown)
	}
	return list, nil
}

// localHint says what a local server that did not start may lack.
func (m *mcpDesk) localHint() string {
	hint := "A local server has only its pinned code and what was granted; see `albert mcp add --help`"
	if m.Sealed.Config.Backend().Kind().NeedsImage {
		hint += "\nIts interpreter must be in the guest image, as after `albert sandbox build-image --package nodejs`"
	}
	return hint
}

func (m *mcpDesk) inspect(ctx context.Context, target mcp.Target, notes []string) (api.MCPServer, error) {
	accepted := target.Tools
	if err := m.Dispatcher.Audit.Commit(audit.Entry{Kind: "tool", Summary: "the owner asked to inspect the MCP server " + target.Name}, nil); err != nil {
		return api.MCPServer{}, err
	}
	found, leftOut, err := m.client.Inspect(ctx, target)
	if err != nil && target.URL == "" {
		return api.MCPServer{}, api.Invalid("%v\n%s", err, m.localHint())
	}
	if err != nil {
		return api.MCPServer{}, api.Invalid("%v", err)
	}
	target.Server = found
	shown, err := mcptool.Review(m.client, m.plainScope(), found, accepted)
	shown.Warnings = slices.Concat(shown.Warnings, notes, leftOut)
	m.drafts.put(found.Name, shown.ID, target)
	return shown, err
}

func (m *mcpDesk) confirm(ref api.Ref) error {
	target, err := m.drafts.get(ref.ID)
	if err != nil {
		return err
	}
	if !target.NewToken.Empty() {
		if err := m.recorded("secret", "set "+target.TokenName(), nil, func() error {
			return m.Sealed.Secrets.Set(target.TokenName(), target.NewToken, nil)
		}); err != nil {
			return err
		}
	}
	at, missing := mcptool.Find(m.servers, target.Name)
	err = m.editRegistry("accepted the MCP server "+target.Name+" as "+ref.ID, func(file *registry.File) error {
		if missing == nil {
			file.Servers[at] = target.Server
		} else {
			file.Servers = append(file.Servers, target.Server)
		}
		return nil
	})
	if err == nil && missing == nil && (!target.Token || target.URL != m.servers[at].URL) {
		return m.Sealed.Secrets.Discard(m.servers[at].TokenName())
	}
	return err
}

func (m *mcpDesk) remove(ref api.Ref) error {
	at, err := mcptool.Find(m.servers, ref.ID)
	if err != nil {
		return err
	}
	if err := m.editRegistry("removed the MCP server "+ref.ID, func(file *registry.File) error {
		file.Servers = slices.Delete(file.Servers, at, at+1)
		return nil
	}); err != nil {
		return err
	}
	return m.Sealed.Secrets.Discard(m.servers[at].TokenName())
}
