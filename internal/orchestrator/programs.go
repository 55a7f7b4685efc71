package orchestrator

import (
	"net/http"

	"albert/internal/server"
	"albert/internal/tool/program"
)

// programTools adds the confirmed tools of programs on the agent socket.
func programTools(c *core) (feature, error) {
	hub := program.NewHub(c.db, c.registry.Programs)
	return feature{tools: hub.Tools(), routes: func(s *server.Server, mux *http.ServeMux) { s.ServePrograms(mux, hub) }}, nil
}
