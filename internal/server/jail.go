package server

import (
	"net/http"

	"albert/internal/jail"
)

// ServeJails adds the routes that `albert jail` uses.
func ServeJails(mux *http.ServeMux, keeper jail.Keeper) {
	Act(mux, jail.PlanRoute, keeper.Plan)
	Handle(mux, jail.LandRoute, keeper.Land)
	mux.HandleFunc("POST "+jail.InferRoute.Path, func(w http.ResponseWriter, r *http.Request) {
		out := &jail.Flusher{To: w}
		request, err := admit(w, r, jail.InferRoute)
		if err == nil {
			err = keeper.Forwarder.Forward(r.Context(), request, out)
		}
		switch {
		case err == nil:
		case out.Begun:
			panic(http.ErrAbortHandler)
		default:
			Fail(w, err)
		}
	})
}
