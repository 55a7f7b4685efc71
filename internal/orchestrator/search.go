package orchestrator

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"albert/api"
	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/server"
	"albert/internal/weblink"
)

const braveURL = "https://api.search.brave.com"

func searchRoutes(current *registry.Search) func(*server.Server, *http.ServeMux) {
	return func(s *server.Server, mux *http.ServeMux) {
		server.List(mux, api.GetSearch, func() (api.Search, error) { return *cmp.Or(current, &api.Search{}), nil })
		server.Act(mux, api.SetSearch, func(given api.NewSearch) error {
			search, err := searchOf(given)
			if err != nil {
				return api.Invalid("%v", err)
			}
			return saveSearch(s, search, secret.New(given.Key))
		})
		server.Act(mux, api.RemoveSearch, func(api.None) error {
			if current == nil {
				return api.NotFound("no search provider is set up")
			}
			return saveSearch(s, nil, secret.Value{})
		})
	}
}

func searchOf(given api.NewSearch) (*registry.Search, error) {
	switch given.Provider {
	case api.Brave:
		if given.Key == "" || strings.ContainsFunc(given.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return nil, errors.New("the provider brave needs its API key, which is one word")
		}
		given.URL = cmp.Or(given.URL, braveURL)
	case api.SearXNG:
		if given.URL == "" || given.Key != "" {
			return nil, errors.New("the provider searxng takes no key, and needs the address of your instance, such as http://localhost:8888")
		}
	default:
		return nil, errors.New("the search provider must be searxng or brave")
	}
	link, err := weblink.Parse(given.URL)
	if err != nil {
		return nil, err
	}
	// People paste the address of the results page.
	base, _, _ := strings.Cut(link.String(), "?")
	if trimmed := strings.TrimSuffix(base, "/search"); !strings.HasSuffix(trimmed, "/") {
		base = trimmed
	}
	return &registry.Search{Provider: given.Provider, URL: strings.TrimRight(base, "/")}, nil
}

// saveSearch touches the key only once the new section is known to be valid.
func saveSearch(s *server.Server, search *registry.Search, key secret.Value) error {
	edit := func(file *registry.File) error {
		file.Search = search
		return nil
	}
	if _, err := registry.Update(s.Sealed.Files.Tools, edit); err != nil {
		return api.Invalid("%v", err)
	}
	if err := s.Recorded("secret", "replaced or removed "+secret.SearchKey, nil, func() error {
		if !key.Empty() {
			return s.Sealed.Secrets.Set(secret.SearchKey, key, nil)
		}
		return s.Sealed.Secrets.Discard(secret.SearchKey)
	}); err != nil {
		return err
	}
	return s.EditRegistry("changed the search provider", edit)
}
