package orchestrator

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/home"
	"albert/internal/mcp"
	"albert/internal/pin"
	"albert/internal/registry"
	"albert/internal/server"
	"albert/internal/tool"
	mcptool "albert/internal/tool/mcp"
)

// mcpServers serves the owner's routes for MCP servers.
type mcpServers struct {
	*server.Server
	client  *mcp.Client
	servers []registry.Server
	drafts  drafts[mcp.Target]
	// imaged tells that system programs come from a guest image.
	imaged bool
}

func mcpTools(c *core) (feature, error) {
	m := &mcpServers{servers: c.registry.Servers, client: &mcp.Client{
		Backend: c.backend, Broker: c.broker(), Secrets: c.sealed.Secrets, Pins: c.pins("servers"),
		Limits: c.sealed.SandboxLimits(), BinDirs: c.sealed.ToolchainBins(),
	}, imaged: c.sealed.Config.Backend().Kind().NeedsImage}
	var used []string
	for _, s := range c.registry.Servers {
		used = append(used, s.Code)
	}
	c.sweep(m.client.Pins, used)
	return feature{tools: mcptool.Tools(m.client, c.registry.Servers), routes: m.routes}, nil
}

func (c *core) pins(kind string) pin.Store {
	return pin.Store{Dir: filepath.Join(c.path(home.Pinned), kind)}
}

// sweep drops the copies that were removed or never confirmed. No call runs yet.
func (c *core) sweep(pins pin.Store, used []string) {
	if err := pins.Sweep(used); err != nil {
		c.warn(err)
	}
}

func (m *mcpServers) routes(s *server.Server, mux *http.ServeMux) {
	m.Server = s
	server.List(mux, api.ListServers, m.list)
	server.Handle(mux, api.InspectServer, func(ctx context.Context, given api.NewMCPServer) (api.MCPServer, error) {
		target, notes, err := m.client.Prepare(ctx, m.scope().Files, given)
		if err != nil {
			return api.MCPServer{}, api.Invalid("%v", err)
		}
		if _, missing := mcptool.Find(m.servers, given.Name); missing == nil {
			notes = append(notes, "It replaces the server of that name, and what you declared of its tools.")
		}
		return m.inspect(ctx, target, notes)
	})
	server.Handle(mux, api.ReinspectServer, func(ctx context.Context, ref api.Ref) (api.MCPServer, error) {
		at, err := mcptool.Find(m.servers, ref.ID)
		if err != nil {
			return api.MCPServer{}, err
		}
		return m.inspect(ctx, mcp.Target{Server: m.servers[at], Files: m.scope().Files}, nil)
	})
	server.Act(mux, api.ConfirmServer, m.confirm)
	server.Act(mux, api.DeclareTools, func(declared api.ToolDeclaration) error {
		return s.EditRegistry("declared the effects of "+strings.Join(declared.Tools, ", "), func(file *registry.File) error {
			return mcptool.Declare(file.Servers, declared)
		})
	})
	server.Act(mux, api.RemoveServer, m.remove)
}

func (m *mcpServers) scope() tool.Scope { return tool.Scope{Files: m.Dispatcher.Files.View()} }

func (m *mcpServers) list() ([]api.MCPServer, error) {
	list := []api.MCPServer{}
	for _, s := range m.servers {
		shown, err := mcptool.Review(m.client, m.scope(), s, s.Tools)
		if err != nil {
			return nil, err
		}
		list = append(list, shown)
	}
	return list, nil
}

// localHint says what a local server that did not start may lack.
func (m *mcpServers) localHint() string {
	hint := "A local server has only its pinned code and what was granted; see `albert mcp add --help`"
	if m.imaged {
		hint += "\nIts interpreter must be in the guest image, as after `albert sandbox build-image --package nodejs`"
	}
	return hint
}

func (m *mcpServers) inspect(ctx context.Context, target mcp.Target, notes []string) (api.MCPServer, error) {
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
	shown, err := mcptool.Review(m.client, m.scope(), found, accepted)
	shown.Warnings = slices.Concat(shown.Warnings, notes, leftOut)
	m.drafts.put(found.Name, shown.ID, target)
	return shown, err
}

func (m *mcpServers) confirm(ref api.Ref) error {
	target, err := m.drafts.get(ref.ID)
	if err != nil {
		return err
	}
	if !target.NewToken.Empty() {
		if err := m.Recorded("secret", "set "+target.TokenName(), nil, func() error {
			return m.Sealed.Secrets.Set(target.TokenName(), target.NewToken, nil)
		}); err != nil {
			return err
		}
	}
	at, missing := mcptool.Find(m.servers, target.Name)
	err = m.EditRegistry("accepted the MCP server "+target.Name+" as "+ref.ID, func(file *registry.File) error {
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

func (m *mcpServers) remove(ref api.Ref) error {
	at, err := mcptool.Find(m.servers, ref.ID)
	if err != nil {
		return err
	}
	if err := m.EditRegistry("removed the MCP server "+ref.ID, func(file *registry.File) error {
		file.Servers = slices.Delete(file.Servers, at, at+1)
		return nil
	}); err != nil {
		return err
	}
	return m.Sealed.Secrets.Discard(m.servers[at].TokenName())
}
