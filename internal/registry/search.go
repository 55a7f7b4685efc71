package registry

import (
	"errors"
	"net"
	"net/url"

	"albert/api"
)

// Search is the provider that the owner approved for queries.
type Search = api.Search

func checkSearch(search *Search) error {
	if search == nil {
		return nil
	}
	if search.Provider != api.SearXNG && search.Provider != api.Brave {
		return errors.New("the search provider must be searxng or brave")
	}
	u, err := url.Parse(search.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" {
		return errors.New("the search address must be like https://search.example.com, with no password or query")
	}
	if search.Provider == api.Brave && u.Scheme == "http" && !net.ParseIP(u.Hostname()).IsLoopback() {
		return errors.New("the search address must start with https://, since the key is sent to it")
	}
	return nil
}
