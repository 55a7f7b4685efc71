package orchestrator

import (
	"net/http"

	"albert/internal/server"
	"albert/internal/tool"
	"albert/internal/tool/browser"
)

// browserTool follows webTools, whose fetcher it shares.
func browserTool(c *core) (feature, error) {
	part := feature{routes: func(s *server.Server, mux *http.ServeMux) { s.ServeBrowser(mux, c.registry.Browser, c.backend) }}
	if c.registry.Browser != nil {
		part.tools = []tool.Tool{browser.Tool(browser.Options{
			Program: c.registry.Browser.Program, Backend: c.backend, Broker: c.broker(), Limits: c.sealed.SandboxLimits(),
			Fetcher: c.fetcher, Patience: browser.Patience,
		})}
	}
	return part, nil
}
