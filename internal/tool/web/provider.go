package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"albert/api"
	"albert/internal/egress"
	"albert/internal/secret"
	"albert/internal/weblink"
)

const maxSearchMB = 4

// listing is the reply of either provider.
type listing struct {
	// SearXNG's.
	Results      []hit
	Unresponsive []json.RawMessage `json:"unresponsive_engines"`
	// Brave's. With no results, Web is absent.
	Type string
	Web  struct{ Results []hit }
}

// query asks the provider. It follows no redirect, which could pass the query on.
func (s *Searcher) query(ctx context.Context, base weblink.Link, query string) ([]hit, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Patience, fmt.Errorf("the provider did not answer within %v", s.Patience))
	defer cancel()
	address, header := base.URL().JoinPath("search"), http.Header{"Accept": {"application/json"}}
	values, client := url.Values{"q": {query}, "format": {"json"}}, egress.Client(base.HostPort())
	if s.Search.Provider == api.Brave {
		key, err := s.Key()
		if err != nil {
			return nil, fmt.Errorf("its key cannot be read; run `albert search set brave` again (%w)", err)
		}
		address = base.URL().JoinPath("res/v1/web/search")
		values = url.Values{"q": {query}, "count": {strconv.Itoa(maxResults)}, "text_decorations": {"false"}}
		header.Set("X-Subscription-Token", key.Reveal())
	}
	defer client.CloseIdleConnections()
	address.RawQuery = values.Encode()
	got, err := download(ctx, client, address.String(), header, maxSearchMB)
	if err != nil {
		return nil, err
	}
	if !got.succeeded() {
		return nil, errors.New("the provider " + got.refusal() + s.advice(got.status))
	}
	return hitsOf(got.body)
}

func hitsOf(body []byte) ([]hit, error) {
	var found listing
	switch err := json.Unmarshal(body, &found); {
	case err != nil, found.Results == nil && found.Web.Results == nil && found.Type != "search":
		return nil, errors.New("the reply is no list of results; check the address with `albert search show`")
	case len(found.Results) == 0 && len(found.Unresponsive) > 0:
		return nil, fmt.Errorf("%d of SearXNG's engines did not answer, and no other found anything; try again later", len(found.Unresponsive))
	}
	return append(found.Results, found.Web.Results...), nil
}

func (s *Searcher) advice(status int) string {
	brave := s.Search.Provider == api.Brave
	switch {
	case status/100 == 3:
		return "; redirects are not followed, so set the provider's final address"
	case status == http.StatusTooManyRequests && brave:
		return "; the plan's rate or quota is used up, so wait before the next search"
	case status == http.StatusTooManyRequests:
		return "; SearXNG's limiter allows few API calls, so turn it off or let this machine pass"
	case brave && (status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusUnprocessableEntity):
		return "; if the key is wrong, replace the secret " + secret.SearchKey
	case status == http.StatusForbidden:
		return "; add json to search.formats in SearXNG's settings.yml"
	}
	return ""
}
