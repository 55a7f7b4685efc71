package orchestrator

import (
	"net/http"
	"slices"

	"albert/internal/jail"
	"albert/internal/jail/inference"
	"albert/internal/server"
)

// jails serves the programs that `albert jail` runs.
func jails(c *core) (feature, error) {
	config := c.sealed.Config
	var models []string
	for _, name := range []string{config.Model, config.JudgeModel, config.ReaderModel, config.ReporterModel} {
		if !slices.Contains(models, name) {
			models = append(models, name)
		}
	}
	relay, err := c.sealed.Relay()
	keeper := jail.Keeper{
		Sealed: c.sealed, Layers: c.layers, Dispatcher: c.dispatcher,
		Forwarder: inference.Forwarder{Relay: relay, Models: models, Meter: c.meter, Audit: c.audit, Scrub: c.dispatcher.Scrub},
	}
	return feature{routes: func(_ *server.Server, mux *http.ServeMux) { server.ServeJails(mux, keeper) }}, err
}
