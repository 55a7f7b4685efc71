package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"

	"albert/internal/egress/broker"
	"albert/internal/tool/web"
	"albert/internal/weblink"
)

const (
	maxRequests = 3000
	// maxListed and maxHostName bound what a page can say through the hosts that it names.
	maxListed   = 8
	maxHostName = 80
)

var (
	errTooMany  = fmt.Errorf("the page made more than %d requests", maxRequests)
	errReadOnly = errors.New("the page tries to send data, which takes a call that fills or clicks")
	errInClear  = errors.New("the page would go on over http, unencrypted")
	errByRule   = errors.New("it leads to a site that a rule closes")
)

// unnamed is the refusal of a site that the call would have to name.
type unnamed string

func (u unnamed) Error() string {
	return fmt.Sprintf("the page leads to %q, which got nothing; to ask for that site, call again with it in hosts", string(u))
}

// guard decides on each request of one browser, outside the sandbox. The sites
// that the call named are always open. Any other is a stranger, which may be
// read from only while the browser holds nothing that the model wrote.
type guard struct {
	// submits lets requests that are not safe go to the named sites.
	submits, secure       bool
	named, local, follows func(weblink.Link) bool
	// strangers ends their requests too: a page could signal by how it reads or drops them.
	strangers        context.Context
	shutOutStrangers func()

	mu         sync.Mutex
	requests   int
	acting     bool
	sent       bool                   // whether anything left after the first step
	unanswered map[*http.Request]bool // submissions that left
	locals     map[string]bool        // by host:port
	problems   map[string]error       // by resource, for its last request
	refused    []string               // the first few unnamed sites
	readOnly   bool                   // whether errReadOnly was given
}

func newGuard(submits, secure bool) *guard {
	g := &guard{submits: submits, secure: secure, unanswered: map[*http.Request]bool{}, locals: map[string]bool{}, problems: map[string]error{}}
	g.strangers, g.shutOutStrangers = context.WithCancel(context.Background())
	return g
}

func (g *guard) request() broker.Request {
	return broker.Request{Check: g.check, Local: g.reachesLocal, Failed: g.failed}
}

// beginActing must precede each step that puts something into the page.
func (g *guard) beginActing() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.acting = true
	g.shutOutStrangers()
}

func siteOf(u *url.URL) (weblink.Link, error) { return weblink.Parse(u.Scheme + "://" + u.Host) }

func resource(u *url.URL) string { return fmt.Sprintf("%s %s %.200s", u.Scheme, u.Host, u.Path) }

func isSafe(r *http.Request) bool {
	return slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method) && r.ContentLength == 0
}

func (g *guard) check(r *http.Request) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.requests++; g.requests > maxRequests {
		return errTooMany
	}
	link, err := siteOf(r.URL)
	if err == nil {
		err = g.decide(link, isSafe(r))
	}
	if g.problems[resource(r.URL)] = err; err != nil {
		g.remember(err)
		return err
	}
	if g.local(link) {
		g.locals[link.HostPort()] = true
	}
	switch {
	case !g.named(link):
		g.leash(r)
	case g.acting:
		g.track(r)
	}
	return nil
}

func (g *guard) decide(link weblink.Link, safe bool) error {
	named, holdsText := g.named(link), g.strangers.Err() != nil
	switch {
	case !named && (holdsText || !safe):
		return unnamed(fmt.Sprintf("%.*s", maxHostName, link.Site().Name))
	case !named && !g.follows(link):
		return errByRule
	case !safe && !g.submits:
		return errReadOnly
	case g.acting && g.secure && !link.Secure():
		return errInClear
	}
	return nil
}

func (g *guard) remember(refusal error) {
	g.readOnly = g.readOnly || errors.Is(refusal, errReadOnly)
	if site, ok := errors.AsType[unnamed](refusal); ok && len(g.refused) < maxListed && !slices.Contains(g.refused, string(site)) {
		g.refused = append(g.refused, string(site))
	}
}

// leash ends a stranger's request once strangers are shut out.
func (g *guard) leash(r *http.Request) {
	ctx, cancel := context.WithCancel(g.strangers)
	context.AfterFunc(r.Context(), cancel)
	*r = *r.WithContext(ctx)
}

// track notes when a request leaves, and for a submission, when its reply begins.
func (g *guard) track(r *http.Request) {
	submission := !isSafe(r) || strings.HasPrefix(r.Header.Get("Accept"), "text/html")
	mark := func(waiting bool) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.sent, g.unanswered[r] = true, submission && waiting
	}
	*r = *r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GotConn:              func(httptrace.GotConnInfo) { mark(true) },
		GotFirstResponseByte: func() { mark(false) },
	}))
}

func (g *guard) failed(r *http.Request, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.problems[resource(r.URL)] = web.Explain(context.Background(), err)
	if _, left := g.unanswered[r]; left && !isSafe(r) {
		g.unanswered[r] = true // what began to come back was no reply
	}
}

func (g *guard) reachesLocal(hostPort string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.locals[hostPort]
}

// problem says why the proxy answered in place of a URL's server, if it did.
func (g *guard) problem(address string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.requests > maxRequests {
		return errTooMany
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	return g.problems[resource(u)]
}

// outcome says whether anything left after the first step, and whether a submission still lacks its reply.
func (g *guard) outcome() (sent, unanswered bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, waiting := range g.unanswered {
		unanswered = unanswered || waiting
	}
	return g.sent, unanswered
}

// notes tell the agent what the page asked for in vain.
func (g *guard) notes() (notes string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.refused) > 0 {
		notes += "\n[These sites were refused and got nothing. If the page needs one, name it in hosts: " + strings.Join(g.refused, ", ") + "]"
	}
	if g.readOnly {
		notes += "\n[A request was refused: " + errReadOnly.Error() + ".]"
	}
	return notes
}
