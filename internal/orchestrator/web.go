package orchestrator

import (
	"context"
	"net/http"

	"albert/api"
	"albert/internal/server"
	"albert/internal/webui"
)

// attachWeb lends a core's routes to the web UI, and gives those of the sockets.
// They alone can ask for a link, or a browser could keep its own login fresh.
func (o *Orchestrator) attachWeb(c *core, routes http.Handler) http.Handler {
	detach := o.web.Attach(webui.Core{Routes: routes, Config: c.sealed.Config.Web, Secrets: c.sealed.Secrets, Audit: c.audit})
	c.closers = append(c.closers, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), lastRequests)
		defer cancel()
		detach(ctx)
		return nil
	})
	if o.options.Web || o.web.Listening() {
		if _, err := o.web.Listen(); err != nil {
			o.warn(err)
		}
	}
	sockets := http.NewServeMux()
	sockets.Handle("/", routes)
	server.List(sockets, api.OpenWeb, o.web.Link)
	return sockets
}
