package orchestrator

import (
	"net/http"

	"albert/internal/registry"
	"albert/internal/server"
	"albert/internal/tool/program"
)

// programTools adds the confirmed tools of programs on the agent socket.
func programTools(c *core) (feature, error) {
	file, err := registry.Parse(c.sealed.Files.Tools)
	if err != nil {
		return feature{}, err
	}
	hub := program.NewHub(c.db, file.Programs)
	return feature{tools: hub.Tools(), routes: func(s *server.Server, mux *http.ServeMux) { s.ServePrograms(mux, hub) }}, nil
}
