// Package browser is the tool that reads pages and fills forms in a sandboxed
// Chromium. What the model wrote reaches only the sites that the gate was shown.
package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/egress/broker"
	"albert/internal/gate"
	"albert/internal/sandbox"
	"albert/internal/tool"
	"albert/internal/tool/web"
	"albert/internal/weblink"
)

const (
	name     = "browser"
	maxSteps = 60
	maxHosts = 16
	maxText  = 20_000
	maxName  = 200
	// Patience is how long a call's browser may run.
	Patience = 2 * time.Minute
)

const description = "Open a page in a fresh browser, do the steps, and have a reader answer a question and list the form's fields. " +
	"Use it for forms, or when web_fetch finds no text. Read a form first; then send all its steps in one call, which needs approval. " +
	"`target` is a field's, button's or link's label; wait takes `text` to wait for. `hosts` are other sites that the page needs."

var schema = tool.Object(`"url":{"type":"string"},"question":{"type":"string"},`+
	`"steps":{"type":"array","items":{"type":"object","properties":{"do":{"enum":["fill","select","click","wait"]},`+
	`"target":{"type":"string"},"text":{"type":"string"}},"required":["do"],"additionalProperties":false}},`+
	`"hosts":{"type":"array","items":{"type":"string"}}`, `"url"`)

type arguments struct {
	URL, Question string
	Steps         []step
	Hosts         []string
}

type step struct{ Do, Target, Text string }

// acts reports whether the step puts anything into the page.
func (s step) acts() bool { return s.Do != "wait" }

func (s step) check() error {
	switch {
	case len(s.Text) > maxText || len(s.Target) > maxName:
		return fmt.Errorf("a text may have %d bytes, and a target %d", maxText, maxName)
	case s.acts() && strings.TrimSpace(s.Target) == "":
		return fmt.Errorf("%s needs a target", s.Do)
	case !s.acts() && strings.TrimSpace(s.Text) == "":
		return errors.New("wait needs the text to wait for")
	case s.Do == "click" && s.Text != "":
		return errors.New("click takes no text; name the control in target")
	}
	return nil
}

// Options is what the tool works with.
type Options struct {
	Program  string
	Backend  sandbox.Backend
	Broker   *broker.Broker
	Limits   sandbox.Limits
	Fetcher  *web.Fetcher
	Patience time.Duration
}

// Tool returns the browser tool.
func Tool(o Options) tool.Tool {
	o.Fetcher = o.Fetcher.For(name)
	return tool.Tool{Name: name, Description: description, Schema: schema, Describe: tool.Typed(o.describe)}
}

// call is one use of the tool.
type call struct {
	Options
	arguments
	scope   tool.Scope
	visit   web.Visit
	effects gate.Effects
	// links are the URL, and then the hosts.
	links []weblink.Link
}

func (o Options) describe(scope tool.Scope, args arguments) (tool.Action, error) {
	c, action, err := o.plan(scope, args)
	if err != nil {
		return tool.Action{}, err
	}
	action.Freeze = func(context.Context) (tool.Frozen, error) { return tool.Frozen{Details: c.details()}, nil }
	action.Run = func(ctx context.Context) (tool.Result, error) { return c.run(ctx, c.newGuard()) }
	return action, nil
}

func (o Options) plan(scope tool.Scope, args arguments) (c call, action tool.Action, err error) {
	if len(args.Steps) > maxSteps || len(args.Hosts) > maxHosts {
		return c, action, fmt.Errorf("a call takes at most %d steps and %d hosts", maxSteps, maxHosts)
	}
	for i, s := range args.Steps {
		if err := s.check(); err != nil {
			return c, action, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	visit, err := o.Fetcher.Plan(scope, args.URL)
	if err != nil {
		return c, action, err
	}
	action = visit.Action()
	links := []weblink.Link{visit.Link()}
	for _, host := range args.Hosts {
		other, err := o.Fetcher.Plan(scope, host)
		if err != nil {
			return c, action, fmt.Errorf("hosts: %w", err)
		}
		if site := visit.Site(other.Link()); !slices.Contains(action.Effects.Destinations, site) {
			links = append(links, other.Link())
			action.Effects.Destinations = append(slices.Clip(action.Effects.Destinations), site)
		}
	}
	if slices.ContainsFunc(args.Steps, step.acts) {
		// That the owner typed a link is no yes to sending anything there.
		action.Effects.Fetch, action.Effects.Irreversible, action.Granted = false, true, nil
		action.Summary = "fill in or click on " + action.Summary
	}
	return call{o, args, scope, visit, action.Effects, links}, action, nil
}

// details are for the card.
func (c call) details() []api.Detail {
	details := []api.Detail{{Name: "Page", Text: c.visit.Link().String()}}
	if !c.effects.Irreversible {
		return append(details, api.Detail{Name: "Note", Text: "This call only reads. An allow rule would also let the browser send forms to these sites."})
	}
	for i, s := range c.Steps {
		detail := api.Detail{Name: fmt.Sprintf("%d. %s %q", i+1, s.Do, s.Target), Text: s.Text}
		switch s.Do {
		case "click":
			detail = api.Detail{Name: fmt.Sprintf("%d. click", i+1), Text: s.Target}
		case "wait":
			detail.Name = fmt.Sprintf("%d. wait for", i+1)
		}
		details = append(details, detail)
	}
	return details
}

// newGuard gives the call's rules for the proxy.
func (c call) newGuard() *guard {
	g := newGuard(c.effects.Irreversible, c.visit.Link().Secure())
	g.named, g.local, g.follows = c.named, c.local, c.visit.Follows
	if c.visit.Composed() {
		g.shutOutStrangers() // the page can read its own URL
	}
	if c.allListed() && slices.ContainsFunc(c.links[1:], c.visit.Local) {
		g.shutOutStrangers() // their scripts could send requests to a local host
	}
	return g
}

// named reports whether the gate was shown the link's site.
func (c call) named(link weblink.Link) bool {
	return slices.Contains(c.effects.Destinations, link.Site()) || slices.Contains(c.effects.Destinations, c.visit.Site(link))
}

// local reports whether a link may lead to a loopback or private address. Any
// page of the call can then send requests there, so the model alone cannot pair
// a local host with a stranger's page.
func (c call) local(link weblink.Link) bool {
	alone := c.effects
	alone.Destinations = []gate.Destination{c.visit.Site(link)}
	switch {
	case !c.named(link):
		return false
	case c.scope.Gate(alone).Verdict != gate.Allow: // the owner saw it on the card
		return link.Literal() || c.visit.Local(link)
	}
	return c.visit.Local(link) && (link.Site() == c.visit.Link().Site() || c.allListed())
}

// allListed reports whether the constitution or the job lists each named site.
func (c call) allListed() bool {
	return !slices.ContainsFunc(c.links, func(link weblink.Link) bool {
		return !c.visit.Listed(link) && !c.scope.Permit.Lists(link.Site())
	})
}
