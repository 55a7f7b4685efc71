package server

import (
	"cmp"
	"net/http"

	"albert/api"
	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/tool/web"
)

// ServeSearch adds the routes that choose the search provider.
func (s *Server) ServeSearch(mux *http.ServeMux, current *registry.Search) {
	List(mux, api.GetSearch, func() (api.Search, error) { return *cmp.Or(current, &api.Search{}), nil })
	Act(mux, api.SetSearch, func(given api.NewSearch) error {
		search, err := web.ReadProvider(given)
		if err != nil {
			return api.Invalid("%v", err)
		}
		return s.saveSearch(search, secret.New(given.Key))
	})
	Act(mux, api.RemoveSearch, func(api.None) error {
		if current == nil {
			return api.NotFound("no search provider is set up")
		}
		return s.saveSearch(nil, secret.Value{})
	})
}

// saveSearch touches the key only once the new section is known to be valid.
func (s *Server) saveSearch(search *registry.Search, key secret.Value) error {
	edit := func(file *registry.File) error {
		file.Search = search
		return nil
	}
	if _, err := registry.Update(s.Sealed.Files.Tools, edit); err != nil {
		return api.Invalid("%v", err)
	}
	if err := s.recorded("secret", "replaced or removed "+secret.SearchKey, nil, func() error {
		if !key.Empty() {
			return s.Sealed.Secrets.Set(secret.SearchKey, key, nil)
		}
		return s.Sealed.Secrets.Discard(secret.SearchKey)
	}); err != nil {
		return err
	}
	return s.editRegistry("changed the search provider", edit)
}
