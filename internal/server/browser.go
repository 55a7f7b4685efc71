package server

import (
	"cmp"
	"context"
	"net/http"

	"albert/api"
	"albert/internal/browser"
	"albert/internal/registry"
	"albert/internal/sandbox"
)

// ServeBrowser adds the routes that turn the browser on and off.
func (s *Server) ServeBrowser(mux *http.ServeMux, current *registry.Browser, backend sandbox.Backend) {
	save := func(summary string, section *registry.Browser) error {
		return s.editRegistry(summary, func(file *registry.File) error {
			file.Browser = section
			return nil
		})
	}
	List(mux, api.GetBrowser, func() (api.Browser, error) { return *cmp.Or(current, &api.Browser{}), nil })
	Act(mux, api.EnableBrowser, func(given api.Browser) error {
		program, err := browser.Find(given.Program)
		if err != nil {
			return api.Invalid("%v", err)
		}
		if err := browser.Probe(context.Background(), backend, s.Sealed.SandboxLimits(), program); err != nil {
			return api.Invalid("%s does not work in the sandbox: %v; it must be Chromium's own executable, not a wrapper script; `albert browser enable` alone looks for that", program, err)
		}
		return save("Turned the browser on: "+program, &registry.Browser{Program: program})
	})
	Act(mux, api.DisableBrowser, func(api.None) error {
		if current == nil {
			return api.NotFound("the browser is already off")
		}
		return save("Turned the browser off", nil)
	})
}
