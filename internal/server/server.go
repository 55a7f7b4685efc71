// Package server serves the API. Who is calling is settled before a request
// gets here, by a socket's token or a browser's login.
package server

import (
	"net/http"
	"time"

	"albert/api"
	"albert/internal/agent"
	"albert/internal/dispatch"
	"albert/internal/setup"
	"albert/internal/tool/program"
	"albert/internal/usage"
)

// Server is the API of one run of the core, from a start to a restart.
type Server struct {
	Sealed     *setup.Sealed
	Agent      *agent.Agent
	Dispatcher *dispatch.Dispatcher
	Meter      *usage.Meter
	Started    time.Time
	// Restart begins a restart and returns at once.
	Restart func()

	programs *program.Hub
}

// Routes makes a mux with every route of the core.
func (s *Server) Routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		hint := "every route is a POST"
		if r.Method == http.MethodPost {
			hint = "if Albert was upgraded while it ran, run `albert seal`"
		}
		Fail(w, api.NotFound("there is no route %s %q; %s", r.Method, r.URL.Path, hint))
	})
	s.turnRoutes(mux)
	s.approvalRoutes(mux)
	s.changeRoutes(mux)
	s.recordRoutes(mux)
	s.secretRoutes(mux)
	s.ruleRoutes(mux)
	return mux
}
