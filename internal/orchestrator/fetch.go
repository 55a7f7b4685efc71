package orchestrator

import (
	"net/http"

	"albert/internal/secret"
	"albert/internal/server"
	"albert/internal/tool"
	"albert/internal/tool/web"
)

func webTools(c *core) (feature, error) {
	pages, err := c.reader()
	if err != nil {
		return feature{}, err
	}
	found := &web.Found{}
	c.fetcher = &web.Fetcher{Reader: pages, Policy: c.dispatcher.Policy, Found: found, Closed: c.closedHosts(), Patience: web.Patience}
	part := feature{tools: []tool.Tool{c.fetcher.Tool()}, routes: func(s *server.Server, mux *http.ServeMux) {
		s.ServeSearch(mux, c.registry.Search)
	}}
	if c.registry.Search != nil {
		key := func() (secret.Value, error) { return c.sealed.Secrets.Get(secret.SearchKey) }
		searcher := &web.Searcher{Search: *c.registry.Search, Key: key, Found: found, Patience: web.Patience}
		part.tools = append(part.tools, searcher.Tool())
	}
	return part, nil
}
