// Package web holds the tools that read the web: web_fetch and web_search.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"albert/internal/egress"
	"albert/internal/gate"
	"albert/internal/page"
	"albert/internal/reader"
	"albert/internal/tool"
	"albert/internal/weblink"
)

const (
	fetchName    = "web_fetch"
	maxPageMB    = 20
	maxRedirects = 10
	// Patience is how long a download may take, with its redirects.
	Patience = 45 * time.Second
)

// Fetcher is what web_fetch needs.
type Fetcher struct {
	Reader   *reader.Reader
	Policy   *gate.Policy
	Found    *Found
	Closed   egress.Closed
	Patience time.Duration

	tool string // whose rules apply, if not web_fetch's
}

type fetchArguments struct{ URL, Question string }

// Tool gives web_fetch.
func (f *Fetcher) Tool() tool.Tool {
	return tool.Tool{
		Name:        fetchName,
		Description: "Have a reader answer a question about a web page or online document. Copy the owner's and search links exactly; other URLs need approval.",
		Schema:      tool.Object(`"url":{"type":"string"},"question":{"type":"string"}`, `"url"`),
		Describe:    tool.Typed(f.describe),
	}
}

// origin is who wrote a link. Only a composed one can carry the owner's data.
type origin uint8

const (
	composed origin = iota
	searched
	typed
)

// Visit is one call that loads a link.
type Visit struct {
	*Fetcher
	scope  tool.Scope
	first  weblink.Link
	origin origin
	// asked says that the call runs only if the owner has seen its site and agreed.
	asked bool
}

func fetching(site gate.Destination) gate.Effects {
	return gate.Effects{Declared: true, Fetch: true, Destinations: []gate.Destination{site}, Labels: gate.Untrusted}
}

func (f *Fetcher) describe(scope tool.Scope, arguments fetchArguments) (tool.Action, error) {
	v, err := f.Plan(scope, arguments.URL)
	if err != nil {
		return tool.Action{}, err
	}
	action := v.Action()
	action.Run = func(ctx context.Context) (tool.Result, error) { return v.read(ctx, arguments.Question) }
	return action, nil
}

// For gives a Fetcher that plans the visits of another tool.
func (f Fetcher) For(tool string) *Fetcher {
	f.tool = tool
	return &f
}

// Plan works out who wrote a URL, and so what a visit to it may do.
func (f *Fetcher) Plan(scope tool.Scope, url string) (Visit, error) {
	link, err := weblink.Parse(url)
	if err != nil {
		return Visit{}, err
	}
	if f.Closed.Names(link.HostPort()) {
		return Visit{}, errClosed
	}
	v := Visit{Fetcher: f, scope: scope, first: link}
	switch {
	case weblink.Typed(scope.OwnerSaid(), link):
		v.origin = typed
	case scope.Gate(fetching(f.Site(link))).Verdict == gate.Allow:
	case f.Found.offers(scope, link) && (!link.Literal() || f.Listed(link)):
		v.origin = searched
	default:
		v.asked = true
	}
	return v, nil
}

// Action describes the visit as a plain fetch, and lacks only Run.
func (v Visit) Action() tool.Action {
	action := tool.Action{Effects: fetching(v.Site(v.first)), Summary: v.first.String()}
	if v.origin != composed {
		action.Granted = action.Effects.Destinations
	}
	return action
}

// Link is where the visit starts.
func (v Visit) Link() weblink.Link { return v.first }

// Composed reports whether the URL can hold the model's own bytes.
func (v Visit) Composed() bool { return v.origin == composed }

// Begin counts a search link against those of its turn.
func (v Visit) Begin() error {
	if v.origin == searched && !v.Found.claim(v.scope, v.first) {
		return fmt.Errorf("this turn has fetched its %d search links; call again to ask the owner", foundPerTurn)
	}
	return nil
}

// Follows reports whether the gate lets the visit go on to a link, as for a redirect.
func (v Visit) Follows(to weblink.Link) bool { return v.gateRedirect(v.first, to) == nil }

// Listed reports whether the constitution names the link's very host and port.
func (f *Fetcher) Listed(link weblink.Link) bool {
	return f.Policy.Lists(cmp.Or(f.tool, fetchName), gate.Destination{Kind: gate.Site, Name: link.HostPort()})
}

// Site names a link for the gate, with even a usual port if the constitution does.
func (f *Fetcher) Site(link weblink.Link) gate.Destination {
	if f.Listed(link) {
		return gate.Destination{Kind: gate.Site, Name: link.HostPort()}
	}
	return link.Site()
}

// Trusted reports whether the agent may hear what the link's site says.
func (v Visit) Trusted(link weblink.Link) bool {
	return v.Policy.Trusts(v.Site(link)) || v.scope.Permit.Lists(link.Site()) || v.origin == typed && link.Twin(v.first)
}

// Local reports whether the link may lead to a loopback or private address. A
// name that the owner typed or approved does not show where it leads.
func (v Visit) Local(link weblink.Link) bool {
	seen := (v.origin == typed || v.asked) && link.HostPort() == v.first.HostPort() || v.scope.Permit.Lists(link.Site())
	return v.Listed(link) || seen && link.Literal()
}

func (v Visit) read(ctx context.Context, question string) (tool.Result, error) {
	if err := v.Begin(); err != nil {
		return tool.Result{}, err
	}
	last, got, err := v.follow(ctx)
	if stop, ok := errors.AsType[*detour](err); ok {
		// The site wrote the address, so it is withheld like the site's other words.
		return tool.Result{Text: "Failed: " + stop.Error(), Failed: true, Withheld: !v.Trusted(last)}, nil
	}
	if err != nil {
		return tool.Result{}, fmt.Errorf("could not fetch the page: %w", err)
	}
	text, err := page.Extract(ctx, page.Source{URL: last.String(), ContentType: got.header.Get("Content-Type"), Data: got.body})
	if err != nil {
		return tool.Result{}, fmt.Errorf("could not read the page: %w", err)
	}
	answer, err := v.Reader.Answer(ctx, v.scope, question, text)
	if err != nil {
		return tool.Result{}, err
	}
	if strings.TrimSpace(text) == "" {
		answer += " The page may need JavaScript, which only the browser tool runs; the owner turns that on with `albert browser enable`."
	}
	heading := "The reader's answer about " + last.URL().Host + " (untrusted):\n"
	return tool.Result{Text: heading + answer, Withheld: !v.Trusted(last)}, nil
}

// follow downloads a page through its redirects, and gives the last link that it asked for.
func (v Visit) follow(ctx context.Context) (weblink.Link, response, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, v.Patience, fmt.Errorf("it did not arrive within %v", v.Patience))
	defer cancel()
	link := v.first
	for range maxRedirects + 1 {
		accept := http.Header{"Accept": {"text/html,text/*;q=0.9,*/*;q=0.8"}}
		got, err := download(ctx, v.Closed.Client(v.Local(link)), link.String(), accept, maxPageMB)
		if err != nil || got.succeeded() {
			return link, got, err
		}
		if !got.redirects() {
			return link, got, errors.New("the server " + got.refusal())
		}
		next, err := link.Resolve(got.header.Get("Location"))
		if err != nil {
			return link, got, fmt.Errorf("its redirect cannot be followed: %w", err)
		}
		if err := v.gateRedirect(link, next); err != nil {
			return link, got, err
		}
		link = next
	}
	return link, response{}, fmt.Errorf("it redirects more than %d times", maxRedirects)
}

// detour is a redirect that the gate did not allow.
type detour struct {
	to       weblink.Link
	decision gate.Decision
}

func (d *detour) Error() string {
	if d.decision.Verdict == gate.Ask {
		return fmt.Sprintf("the page redirects to %s, which needs the owner's yes; fetch that URL to ask.", d.to)
	}
	return fmt.Sprintf("the page redirects to %s, which the rule %q denies.", d.to, d.decision.Rule)
}

// gateRedirect lets a link that holds none of the model's bytes lead anywhere
// that no rule closes. A composed one could pass them on, so it leaves its own
// site only for one that the gate allows by itself.
func (v Visit) gateRedirect(from, to weblink.Link) error {
	site, home := v.Site(to), to.Site() == v.first.Site()
	var granted []gate.Destination
	if v.origin != composed || home {
		granted = append(granted, site)
	}
	decision := v.scope.Gate(fetching(site), granted...)
	// What asks at this step also asked at the first, and was answered there.
	first := v.Site(v.first)
	answered := decision.Verdict == gate.Ask && granted != nil && decision == v.scope.Gate(fetching(first), first) &&
		(home || decision.Rule == "channel-policy")
	switch {
	case decision.Verdict == gate.Allow, answered:
		return nil
	case decision.Verdict == gate.Ask && from.Site() == v.first.Site() && to.Twin(from):
		return fmt.Errorf("it redirects to %s; fetch it there to ask the owner", to.URL().Host)
	}
	return &detour{to, decision}
}
