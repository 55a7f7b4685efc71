package web

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/registry"
	"albert/internal/secret"
	"albert/internal/tool"
	"albert/internal/visible"
	"albert/internal/weblink"
)

const (
	maxQueryChars   = 400
	maxQueryWords   = 50
	maxResults      = 8
	maxTitleChars   = 120
	maxSnippetChars = 300
	maxResultLink   = 500
	// longWord is longer than the words that honest addresses share with a query.
	longWord = 24
)

// Searcher is what web_search needs.
type Searcher struct {
	Search   registry.Search
	Key      func() (secret.Value, error)
	Found    *Found
	Patience time.Duration
}

// Tool gives web_search.
func (s *Searcher) Tool() tool.Tool {
	return tool.Tool{
		Name: "web_search", Description: "Search the web. Gives titles, links and snippets.",
		Schema:   tool.Object(`"query":{"type":"string"}`, `"query"`),
		Describe: tool.Typed(s.describe),
	}
}

func (s *Searcher) describe(scope tool.Scope, arguments struct{ Query string }) (tool.Action, error) {
	words := strings.FieldsFunc(arguments.Query, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	query := strings.Join(words, " ")
	if len(words) == 0 || len(words) > maxQueryWords || utf8.RuneCountInString(query) > maxQueryChars {
		return tool.Action{}, fmt.Errorf("a query has 1 to %d words and at most %d characters", maxQueryWords, maxQueryChars)
	}
	// "!name" turns on an engine even if the owner disabled it, and some engines fetch a URL from the query.
	if s.Search.Provider == api.SearXNG && strings.Contains(" "+query, " !") {
		return tool.Action{}, errors.New(`no word of a query may start with "!"; leave that mark out`)
	}
	base, err := weblink.Parse(s.Search.URL)
	if err != nil {
		return tool.Action{}, err
	}
	if scope.Channel == gate.Job && !scope.Permit.Search {
		return tool.Action{}, errors.New("this job was not given web search")
	}
	effects := fetching(base.Site())
	return tool.Action{
		Effects: effects, Summary: query,
		Granted: []gate.Destination{base.Site()}, // setting it up approved it
		Run: func(ctx context.Context) (tool.Result, error) {
			hits, err := s.query(ctx, base, query)
			if err != nil {
				return tool.Result{}, fmt.Errorf("the search failed: %w", err)
			}
			return s.list(scope, query, hits)
		},
	}, nil
}

// hit is one result, as either provider gives it.
type hit struct{ Title, URL, Content, Description string }

// list gives one line for each result, and remembers the links that it shows.
func (s *Searcher) list(scope tool.Scope, query string, hits []hit) (tool.Result, error) {
	if len(hits) == 0 {
		return tool.Result{Text: "Nothing was found."}, nil
	}
	text, shown := "Search results (untrusted):", map[weblink.Link]bool{}
	for _, hit := range hits {
		link, err := weblink.Parse(hit.URL)
		if err != nil || !weblink.HasScheme(hit.URL) || shown[link] || len(link.String()) > maxResultLink {
			continue
		}
		line := fmt.Sprintf("\n%d. %s | %s | %s", len(shown)+1, link, oneLine(hit.Title, maxTitleChars), oneLine(hit.Content+" "+hit.Description, maxSnippetChars))
		if len(shown) == maxResults || len(shown) > 0 && len(text)+len(line) > scope.MaxResult {
			break
		}
		text, shown[link] = text+line, true
		if !echoes(link, query) {
			s.Found.add(scope.Conversation, link)
		}
	}
	if len(shown) == 0 {
		return tool.Result{}, errors.New("the search gave no result with a usable link")
	}
	return tool.Result{Text: text}, nil
}

func oneLine(text string, limit int) string {
	text = strings.NewReplacer("<strong>", "", "</strong>", "").Replace(text)
	return visible.Clip(visible.Prose(visible.Squeeze(html.UnescapeString(text))), limit)
}

// echoes reports whether a link seems to be built from the query, as those of
// translators and calculators are. The model has then composed part of it.
func echoes(link weblink.Link, query string) bool {
	parameters, err := url.QueryUnescape(link.URL().RawQuery)
	if err != nil {
		parameters = link.URL().RawQuery
	}
	parameters = strings.ToLower(parameters)
	whole := strings.ToLower(link.URL().Scheme+"://"+link.URL().Host+link.URL().Path) + "?" + parameters
	words := strings.Fields(strings.ToLower(query))
	for i, word := range words {
		if i > 0 && strings.Contains(parameters, words[i-1]+" "+word) {
			return true
		}
		unusual := len(word) >= longWord || strings.Contains(word, "/")
		if len(word) > 3 && strings.Contains(parameters, word) || unusual && strings.Contains(whole, word) {
			return true
		}
	}
	return false
}
