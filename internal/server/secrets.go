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
		if err := secrets.Set(given.Name, secret.New(given.Value), given.Hosts); err != nil {
			return api.Invalid("%v", err)
		}
		return s.record("secret", "set "+given.Name, api.Secret{ID: given.Name, Hosts: given.Hosts})
	})
	Act(mux, api.RemoveSecret, func(name api.Ref) error {
		if err := secrets.Remove(name.ID); err != nil {
			return err
		}
		return s.record("secret", "removed "+name.ID, nil)
	})
}
