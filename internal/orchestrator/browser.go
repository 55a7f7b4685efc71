package orchestrator

import (
	"cmp"
	"context"
	"net/http"

	"albert/api"
	chromium "albert/internal/browser"
	"albert/internal/registry"
	"albert/internal/server"
	"albert/internal/tool"
	"albert/internal/tool/browser"
)

// browserTool follows webTools, whose fetcher it shares.
func browserTool(c *core) (feature, error) {
	part := feature{routes: c.browserRoutes(c.registry.Browser)}
	if c.registry.Browser != nil {
		part.tools = []tool.Tool{browser.Tool(browser.Options{
			Program: c.registry.Browser.Program, Backend: c.backend, Broker: c.broker(), Limits: c.sealed.SandboxLimits(),
			Fetcher: c.fetcher, Patience: browser.Patience,
		})}
	}
	return part, nil
}

func (c *core) browserRoutes(current *registry.Browser) func(*server.Server, *http.ServeMux) {
	return func(s *server.Server, mux *http.ServeMux) {
		save := func(summary string, section *registry.Browser) error {
			return s.EditRegistry(summary, func(file *registry.File) error {
				file.Browser = section
				return nil
			})
		}
		server.List(mux, api.GetBrowser, func() (api.Browser, error) { return *cmp.Or(current, &api.Browser{}), nil })
		server.Act(mux, api.EnableBrowser, func(given api.Browser) error {
			program, err := chromium.Find(given.Program)
			if err != nil {
				return api.Invalid("%v", err)
			}
			if err := chromium.Probe(context.Background(), c.backend, c.sealed.SandboxLimits(), program); err != nil {
				return api.Invalid("%s does not work in the sandbox: %v; it must be Chromium's own executable, not a wrapper script; `albert browser enable` alone looks for that", program, err)
			}
			return save("Turned the browser on: "+program, &registry.Browser{Program: program})
		})
		server.Act(mux, api.DisableBrowser, func(api.None) error {
			if current == nil {
				return api.NotFound("the browser is already off")
			}
			return save("Turned the browser off", nil)
		})
	}
}
