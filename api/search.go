package api

var (
	// GetSearch gives the search provider, whose name is empty if none is set up.
	GetSearch = Route[None, Search]{"/v1/search/get", Owner}
	// SetSearch sets up a search provider, which approves it for queries, reseals and restarts.
	SetSearch = Route[NewSearch, None]{"/v1/search/set", Admin}
	// RemoveSearch removes the search provider and its key, reseals and restarts.
	RemoveSearch = Route[None, None]{"/v1/search/remove", Admin}
)

// SearchProvider is a kind of search service.
type SearchProvider string

// The search providers.
const (
	SearXNG SearchProvider = "searxng"
	Brave   SearchProvider = "brave"
)

// Search is where web_search sends its queries.
type Search struct {
	Provider SearchProvider `json:"provider,omitempty"`
	URL      string         `json:"url,omitempty"`
}

// NewSearch is a search provider to set up.
type NewSearch struct {
	Provider SearchProvider `json:"provider"`
	// URL is required for SearXNG. For Brave it replaces the usual address.
	URL string `json:"url,omitempty"`
	// Key is Brave's API key.
	Key string `json:"key,omitempty"`
}
