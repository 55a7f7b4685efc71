package server

import (
	"net/http"

	"albert/api"
	"albert/internal/secret"
)

func (s *Server) secretRoutes(mux *http.ServeMux) {
	secrets := s.Sealed.Secrets
	List(mux, api.ListSecrets, func() ([]api.Secret, error) {
		entries, err := secrets.List()
		return convert(entries, func(e secret.Entry) api.Secret {
			return api.Secret{ID: e.Name, Hosts: append([]string{}, e.Hosts...)}
		}), err
	})
	Act(mux, api.SetSecret, func(given api.NewSecret) error {
		// What is refused stays out of the log: it may be a value in the wrong place.
		value := secret.New(given.Value)
		if err := secret.Check(given.Name, value, given.Hosts); err != nil {
			return api.Invalid("%v", err)
		}
		return s.recorded("secret", "set "+given.Name, api.Secret{ID: given.Name, Hosts: given.Hosts}, func() error {
			return secrets.Set(given.Name, value, given.Hosts)
		})
	})
	Act(mux, api.RemoveSecret, func(name api.Ref) error {
		if err := secrets.CheckStored(name.ID); err != nil {
			return err
		}
		return s.recorded("secret", "removed "+name.ID, nil, func() error { return secrets.Remove(name.ID) })
	})
}
