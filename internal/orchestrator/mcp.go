package orchestrator

import (
	"net/http"
	"path/filepath"

	"albert/internal/home"
	"albert/internal/mcp"
	"albert/internal/pin"
	"albert/internal/server"
	mcptool "albert/internal/tool/mcp"
)

func mcpTools(c *core) (feature, error) {
	client := &mcp.Client{
		Backend: c.backend, Broker: c.broker(), Secrets: c.sealed.Secrets, Pins: c.pins("servers"),
		Limits: c.sealed.SandboxLimits(), BinDirs: c.sealed.ToolchainBins(),
	}
	var used []string
	for _, s := range c.registry.Servers {
		used = append(used, s.Code)
	}
	c.sweep(client.Pins, used)
	return feature{tools: mcptool.Tools(client, c.registry.Servers), routes: func(s *server.Server, mux *http.ServeMux) {
		s.ServeMCP(mux, c.registry.Servers, client)
	}}, nil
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
