package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	chromium "albert/internal/browser"
	"albert/internal/page"
	"albert/internal/sandbox"
	"albert/internal/tool"
	"albert/internal/weblink"
)

const (
	usualQuestion = "What does this page say? Give its main points."
	listFields    = "Answer the question. Then, if the source lists controls, repeat the lines of those that belong to the page's main form.\n"
)

// session is a call while its browser runs.
type session struct {
	call
	guard *guard
	tab   *chromium.Tab
	// at is the last page that a site served.
	at   weblink.Link
	done int // steps
	page chromium.Page
	// stopped says why the call ended early, where all that happened is known.
	stopped error
}

func (c call) run(ctx context.Context, g *guard) (tool.Result, error) {
	if err := c.visit.Begin(); err != nil {
		return tool.Result{}, err
	}
	s := &session{call: c, guard: g, at: c.visit.Link()}
	err := s.browse(ctx)
	switch sent, unanswered := g.outcome(); {
	case sent && err != nil:
		return tool.Result{}, fmt.Errorf("data was sent, but %w, so %w", err, tool.ErrUnknown)
	case unanswered:
		return tool.Result{}, fmt.Errorf("the site did not answer a submission, so %w", tool.ErrUnknown)
	case err != nil:
		return tool.Result{}, fmt.Errorf("could not use the page: %w", err)
	}
	return s.report(ctx), nil
}

// browse returns once the browser and its proxy are gone. Its errors hold no word of a site's.
func (s *session) browse(ctx context.Context) error {
	defer s.guard.shutOutStrangers()
	ctx, cancel := context.WithTimeoutCause(ctx, s.Patience, fmt.Errorf("the page did not finish within %v", s.Patience))
	defer cancel()
	program, err := chromium.Find(s.Program)
	if err != nil {
		return fmt.Errorf("%w; the owner can run `albert browser enable` again", err)
	}
	owners, err := s.scope.Files.Mounts()
	if err != nil {
		return err
	}
	box, err := s.Backend.Create(ctx, sandbox.Spec{Mounts: chromium.Mounts(program, owners), Limits: s.Limits})
	if err != nil {
		return err
	}
	defer func() { _ = box.Destroy() }()
	env, closeProxy, err := s.Broker.Open(box, s.guard.request())
	if err != nil {
		return err
	}
	defer closeProxy()
	if s.tab, err = chromium.Open(ctx, box, program, proxyIn(env)); err != nil {
		return err
	}
	defer s.tab.Close()
	return s.drive(ctx)
}

func proxyIn(env []string) (proxy chromium.Proxy) {
	for _, pair := range env {
		switch variable, value, _ := strings.Cut(pair, "="); variable {
		case "HTTPS_PROXY":
			proxy.URL = value
		case "ALBERT_PROXY_SPKI":
			proxy.Key = value
		}
	}
	return proxy
}

func (s *session) drive(ctx context.Context) (err error) {
	if err := s.tab.Visit(ctx, s.visit.Link().String()); errors.Is(err, chromium.ErrDownload) {
		return fmt.Errorf("%w; web_fetch reads documents", err)
	} else if err != nil {
		return err
	}
	if err := s.locate(ctx); err != nil || s.stopped != nil {
		return err
	}
	if s.tab.Status() >= http.StatusBadRequest {
		return s.refusal()
	}
	for _, next := range s.Steps {
		var undone chromium.StepError
		if err := s.take(ctx, next); errors.As(err, &undone) {
			s.stopped = undone
			break
		} else if err != nil {
			return err
		}
		if err := s.locate(ctx); err != nil || s.stopped != nil {
			return err
		}
		s.done++
	}
	if s.done > 0 && s.Steps[s.done-1].Do == "fill" {
		if err := s.tab.Settle(ctx); err != nil {
			return err
		}
	}
	s.page, err = s.tab.Read(ctx, s.readable)
	return err
}

func (s *session) take(ctx context.Context, next step) error {
	if !next.acts() {
		return s.tab.WaitFor(ctx, s.readable, next.Text)
	}
	if !s.named(s.at) {
		return chromium.StepError(unnamed(fmt.Sprintf("%.*s", maxHostName, s.at.Site().Name)).Error())
	}
	s.guard.beginActing()
	return s.tab.Do(ctx, s.writable, next.Do, next.Target, next.Text)
}

// locate finds where the tab has got to, and stops the call if no site served that.
func (s *session) locate(ctx context.Context) error {
	address, err := s.tab.Location(ctx)
	if err != nil {
		return err
	}
	if problem := s.guard.problem(address); problem != nil && s.tab.Status() >= http.StatusBadRequest {
		s.stopped = problem
		return nil
	}
	link, ok := siteAt(address)
	switch {
	case !ok:
		return errors.New("the page left the web")
	case s.tab.Status() >= http.StatusInternalServerError:
		return s.refusal()
	}
	s.at = link
	return nil
}

func (s *session) refusal() error {
	return errors.New(strings.TrimSpace(fmt.Sprintf("the server answered %d %s", s.tab.Status(), http.StatusText(s.tab.Status()))))
}

func siteAt(address string) (weblink.Link, bool) {
	u, err := url.Parse(address)
	if err != nil {
		return weblink.Link{}, false
	}
	link, err := siteOf(u)
	return link, err == nil
}

func (s *session) writable(address string) bool {
	link, ok := siteAt(address)
	return ok && s.named(link)
}

// readable leaves out the frames of strangers, such as advertisements.
func (s *session) readable(address string) bool {
	link, ok := siteAt(address)
	return ok && (s.named(link) || link.Site() == s.at.Site())
}

func (s *session) report(ctx context.Context) tool.Result {
	result := tool.Result{Text: s.progress(), Failed: s.stopped != nil, Withheld: !s.visit.Trusted(s.at)}
	for _, frame := range s.page.Frames {
		link, _ := siteAt(frame.URL)
		result.Withheld = result.Withheld || !s.visit.Trusted(link)
	}
	if len(s.page.Frames) > 0 {
		answer, err := s.answer(ctx)
		if err != nil {
			// Steps that were done must not look like a failure, or they would be repeated.
			answer, result.Failed = "The page could not be read: "+err.Error(), result.Failed || !s.effects.Irreversible
		}
		result.Text += answer
	}
	result.Text += s.guard.notes()
	if s.stopped != nil {
		result.Text += "\nFailed: " + s.failure()
	}
	result.Text = strings.TrimSpace(result.Text)
	return result
}

func (s *session) progress() string {
	if !s.effects.Irreversible {
		return ""
	}
	text := fmt.Sprintf("%d of %d steps were done. ", s.done, len(s.Steps))
	if sent, _ := s.guard.outcome(); sent {
		return text + "What the page sent meanwhile stays sent, and another call would send it again.\n"
	}
	return text + "Nothing was sent to any site after the first step.\n"
}

func (s *session) failure() string {
	if s.done < len(s.Steps) {
		return fmt.Sprintf("step %d: %v.", s.done+1, s.stopped)
	}
	return s.stopped.Error() + "."
}

func (s *session) answer(ctx context.Context) (string, error) {
	var controls, texts []string
	for _, frame := range s.page.Frames {
		text, err := page.Extract(ctx, page.Source{URL: frame.URL, ContentType: "text/html; charset=utf-8", Data: []byte(frame.HTML)})
		if err != nil {
			return "", err
		}
		if texts = append(texts, text); frame.Controls != "" {
			controls = append(controls, frame.Controls)
		}
	}
	source, question := strings.Join(texts, "\n\n"), s.Question
	if len(controls) > 0 {
		// They come first, since the first part of a long source is always read.
		source = "Controls:\n" + strings.Join(controls, "\n") + "\n\nPage:\n" + source
		if strings.TrimSpace(question) == "" {
			question = usualQuestion
		}
		question = listFields + question
	}
	answer, err := s.Fetcher.Reader.Answer(ctx, s.scope, question, source)
	return "The reader's answer about " + s.at.Site().Name + " (untrusted):\n" + answer, err
}
