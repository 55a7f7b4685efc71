package orchestrator

import (
	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/tool"
	"albert/internal/tool/web"
)

func webTools(c *core) (feature, error) {
	file, err := registry.Parse(c.sealed.Files.Tools)
	if err != nil {
		return feature{}, err
	}
	pages, err := c.reader()
	if err != nil {
		return feature{}, err
	}
	found := &web.Found{}
	c.fetcher = &web.Fetcher{Reader: pages, Policy: c.dispatcher.Policy, Found: found, Closed: c.closedHosts(file), Patience: web.Patience}
	part := feature{tools: []tool.Tool{c.fetcher.Tool()}, routes: searchRoutes(file.Search)}
	if file.Search != nil {
		key := func() (secret.Value, error) { return c.sealed.Secrets.Get(secret.SearchKey) }
		searcher := &web.Searcher{Search: *file.Search, Key: key, Found: found, Patience: web.Patience}
		part.tools = append(part.tools, searcher.Tool())
	}
	return part, nil
}
