package provider

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"albert/internal/egress"
	"albert/internal/model"
	"albert/internal/secret"
	"albert/internal/visible"
)

const (
	setKey       = "store the key with `albert secret set " + secret.ModelKey + "`"
	checkBaseURL = "check provider and base_url in config.toml"
	maxQuote     = 300
	// keyFragment is the shortest stretch of a key that counts as the key.
	keyFragment = 8
)

var (
	errSilent         = errors.New("the model went silent")
	errTooLarge       = errors.New("the reply is too large")
	errWebPage        = errors.New("the reply is a web page")
	errForeign        = errors.New("the reply is not of this API")
	errStaleReasoning = errors.New("the provider rejected earlier reasoning")
)

// A failure is an error fit to show. It wraps only a sentinel, never what the server said.
type failure struct {
	text  string
	is    error
	retry bool
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.is }

// final is f once text has been shown: nothing may lead to a second request.
func (f *failure) final() *failure {
	if errors.Is(f.is, errStaleReasoning) {
		return &failure{text: f.text}
	}
	return f
}

func fail(format string, a ...any) *failure { return failAs(nil, format, a...) }

func failAs(is error, format string, a ...any) *failure {
	return &failure{text: fmt.Sprintf(format, a...), is: is}
}

func unavailable(retry bool, format string, a ...any) *failure {
	text := model.ErrUnavailable.Error() + ": " + fmt.Sprintf(format, a...)
	return &failure{text: text, is: model.ErrUnavailable, retry: retry}
}

func (c *client) silence(d *draft) *failure {
	const advice = "if it is only slow, raise first_token_seconds in config.toml"
	if d.size == 0 {
		return unavailable(false, "%s did not begin to answer within %v; %s", c.url.Host, c.firstToken, advice)
	}
	return unavailable(false, "%s fell silent for %v in mid-reply; try again, or %s", c.url.Host, c.idle, advice)
}

// explain turns the error of one exchange into its cause and the next step.
func (c *client) explain(err error, key string) *failure {
	if failed, ok := errors.AsType[*failure](err); ok {
		return failed
	}
	if rejected, ok := errors.AsType[*rejection](err); ok {
		return c.explainRejection(rejected, key)
	}
	host := c.url.Host
	switch {
	case errors.Is(err, errTooLarge):
		return fail("%s sent a reply past the limit of %d MB; ask for less at a time", host, maxReplyBytes>>20)
	case errors.Is(err, errWebPage):
		return fail("%s answered with a web page, not as a model; %s, and that no network login is in the way", host, checkBaseURL)
	case errors.Is(err, errForeign):
		return fail("%s answered, but not in the format of the %s provider; %s", host, c.preset.Name, checkBaseURL)
	case errors.Is(err, egress.ErrRefused):
		return fail("the API key would cross the internet unencrypted on its way to %s, so nothing was sent; use an https:// base_url", host)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fail("%s does not speak TLS; if it is your own server, use an http:// base_url", host)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fail("the certificate of %s is not trusted (%s); check base_url and this machine's clock, or add your own authority to the system's certificates",
			host, quote(untrusted.Err.Error(), key))
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the URL, whose query is not for logs
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return unavailable(true, "cannot reach %s (%s); %s", host, quote(failed.Err.Error(), key), c.reachAdvice())
	}
	return unavailable(true, "%s broke off (%s); try again", host, quote(err.Error(), key))
}

func (c *client) reachAdvice() string {
	switch {
	case c.preset.Name == ollamaName:
		return "start it with `ollama serve`, or check base_url in config.toml"
	case c.preset.NeedsKey:
		return "check the network connection, and base_url in config.toml"
	}
	return "check that the server is running, and base_url in config.toml"
}

func (c *client) explainRejection(r *rejection, key string) *failure {
	host, said := c.url.Host, r.statusText()
	if r.message != "" {
		said += ": " + quote(r.message, key)
	}
	switch {
	case r.badKey() && key == "":
		return failAs(ErrKey, "%s needs an API key; %s", host, setKey)
	case r.badKey(): // servers quote the ends of a wrong key, so their words are left out
		return failAs(ErrKey, "%s rejected the API key (%s); check it, and %s", host, r.statusText(), setKey)
	case r.outOfCredit():
		return fail("the account at %s is out of credit or over its spending limit (%s); see to its billing there", host, said)
	case r.contextFull():
		return failAs(model.ErrContextFull, "%v (%s); start a new conversation, or make context_tokens in config.toml match the model", model.ErrContextFull, said)
	case r.unknownModel():
		return failAs(ErrNoModel, "%s has no model %q for you (%s); %s", host, c.model, said, c.modelAdvice())
	case r.passing():
		return c.explainOutage(r, said)
	case r.staleReasoning():
		return failAs(errStaleReasoning, "%s rejected the request (%s); start a new conversation, or choose another model", host, said)
	case r.status/100 == 3:
		return fail("%s redirects to %s, and Albert follows no redirect; if you trust that address, put it in base_url in config.toml",
			host, quote(r.header.Get("Location"), key))
	case r.webPage:
		return fail("%s answered with a web page (%s), not as a model; %s", host, said, checkBaseURL)
	case r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed:
		return fail("%s has no model API at %s (%s); %s", host, quote(c.url.Path, key), said, checkBaseURL)
	case r.status == http.StatusForbidden:
		return fail("%s denied access (%s); check that the API key may use the model %q", host, said, c.model)
	}
	return fail("%s rejected the request (%s); check that the model %q supports tools and structured output", host, said, c.model)
}

func (c *client) modelAdvice() string {
	if c.preset.Name == ollamaName {
		return "get it with `ollama pull`, or correct its name in config.toml"
	}
	return "correct its name in config.toml"
}

func (c *client) explainOutage(r *rejection, said string) *failure {
	state, when := "is failing or overloaded", "later"
	if r.status == http.StatusTooManyRequests {
		state = "is limiting your requests"
	}
	if r.webPage {
		said += ", as a web page"
	}
	wait, _ := retryAfter(r.header, time.Now())
	if wait >= time.Second {
		when = "in " + wait.Round(time.Second).String()
	}
	retry := wait <= maxRetryAfter && r.header.Get("X-Should-Retry") != "false"
	return unavailable(retry, "%s %s (%s); try again %s", c.url.Host, state, said, when)
}

// quote makes a server's words safe to show: one short line, without any word
// that holds a part of the key, plain or encoded.
func quote(text, key string) string {
	fragments := fragmentsOf(key)
	words := strings.Fields(text)
	words = words[:min(len(words), maxQuote)]
	for i, word := range words {
		if slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(word, fragment) }) {
			words[i] = "[key]"
		}
	}
	return visible.Line(visible.Clip(strings.Join(words, " "), maxQuote))
}

func fragmentsOf(key string) (fragments []string) {
	forms := append(strings.Fields(key), url.QueryEscape(key), hex.EncodeToString([]byte(key)))
	for shift := range 3 { // Base64 depends on where in the text the key starts
		if len(key) >= keyFragment+shift {
			forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(key[shift:])))
		}
	}
	for _, form := range forms {
		size := min(len(form), keyFragment)
		for at := 0; size > 0 && at+size <= len(form); at++ {
			fragments = append(fragments, form[at:at+size])
		}
	}
	return fragments
}
