package web

import (
	"cmp"
	"errors"
	"strings"

	"albert/api"
	"albert/internal/registry"
	"albert/internal/visible"
	"albert/internal/weblink"
)

const braveURL = "https://api.search.brave.com"

// ReadProvider checks what the owner gave for a search provider, and gives its settings.
func ReadProvider(given api.NewSearch) (*registry.Search, error) {
	switch given.Provider {
	case api.Brave:
		if given.Key == "" || !visible.IsToken(given.Key) {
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
