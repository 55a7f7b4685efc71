package broker

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"albert/internal/secret"
)

// authHeaders is a fixed list because servers store and repeat other headers,
// whatever their names suggest.
var authHeaders = []string{
	"Authorization", "Api-Key", "Apikey", "Api-Token", "Private-Token", "Job-Token", "Deploy-Token",
	"X-Api-Key", "X-Apikey", "X-Api-Token", "X-Auth-Key", "X-Auth-Token", "X-Access-Token", "X-Token",
	"X-Goog-Api-Key", "X-Subscription-Token", "X-Vault-Token", "X-Figma-Token", "X-Shopify-Access-Token",
	"X-Postmark-Server-Token", "X-Nuget-Apikey", "Ocp-Apim-Subscription-Key", "Circle-Token", "Dd-Api-Key",
}

// loan is one credential, as one call holds it.
type loan struct {
	name, standIn string
	bound         sites // as they were granted
}

// lender swaps stand-ins for secrets, and knows what to scrub because of it.
type lender struct {
	secrets *secret.Store
	loans   []loan

	mu      sync.Mutex
	seen    []secret.Value // a secret that is replaced during the call stays scrubbed
	needles needles
}

func newLender(secrets *secret.Store, loans []loan) (*lender, error) {
	l := &lender{secrets: secrets, loans: loans}
	for i := range loans {
		loans[i].standIn = "albert_standin_" + rand.Text()
		if _, _, err := l.read(loans[i].name); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// read returns a secret as the store has it now, once it is sure to be scrubbed.
func (l *lender) read(name string) (value string, bound sites, err error) {
	stored, hosts, err := l.secrets.GetBound(name)
	if err != nil {
		return "", nil, err
	}
	value = strings.TrimSpace(stored.Reveal())
	if !httpguts.ValidHeaderFieldValue(value) || len(value) > maxCredential {
		return "", nil, fmt.Errorf("%s does not fit in a header, so it cannot be lent: it must be one line of at most %d KB", name, maxCredential>>10)
	}
	if !l.learn(secret.New(value)) {
		return "", nil, fmt.Errorf("%s is too short to be kept out of replies, so it cannot be lent", name)
	}
	bound, err = parseSites(hosts)
	return value, bound, err
}

func (l *lender) learn(value secret.Value) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.ContainsFunc(l.seen, func(seen secret.Value) bool { return seen.Reveal() == value.Reveal() }) {
		return true
	}
	more := needlesFor(value)
	if len(more) == 0 {
		return false
	}
	l.seen, l.needles = append(l.seen, value), slices.Concat(l.needles, more)
	return true
}

func (l *lender) known() needles {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.needles
}

func lendsTo(loans []loan, target site) bool {
	return slices.ContainsFunc(loans, func(loan loan) bool { return loan.bound.cover(target) })
}

// swap puts the real credentials into a request for target, and returns what
// its reply must not hold. A stand-in that may not be swapped is sent as it is.
func (l *lender) swap(request *http.Request, target site, report func(string)) (hide needles, err error) {
	for _, loan := range l.loans {
		for _, name := range authHeaders {
			fill := findStandIn(request.Header.Get(name), loan.standIn)
			if fill == nil {
				continue
			}
			value, bound, err := l.read(loan.name)
			switch {
			case err != nil:
				return nil, err
			case !loan.bound.cover(target) || !bound.cover(target):
				report(fmt.Sprintf("%s is not bound to %s, which got only the stand-in", loan.name, target))
			case request.URL.Scheme != "https" && !target.loopback():
				report(fmt.Sprintf("%s got only the stand-in for %s; use https", target, loan.name))
			default:
				scheme, token := fill(value)
				request.Header.Set(name, scheme+token)
				hide = append(hide, []byte(token))
			}
		}
		if strings.Contains(request.URL.RequestURI(), loan.standIn) {
			report(loan.name + " does not work in a URL's path or query; send it in the Authorization header or an API-key header")
		}
	}
	return append(hide, l.known()...), nil
}

// findStandIn returns how to write a header with the real value, or nil unless
// the stand-in is its whole token, or the whole user name or password of Basic.
func findStandIn(header, standIn string) func(value string) (scheme, token string) {
	split := strings.IndexByte(header, ' ') + 1
	scheme, token := header[:split], strings.TrimLeft(header[split:], " ")
	if token == standIn {
		return func(value string) (string, string) { return scheme, value }
	}
	if !strings.EqualFold(scheme, "Basic ") {
		return nil
	}
	decoded, err := base64.StdEncoding.DecodeString(token)
	parts := strings.SplitN(string(decoded), ":", 2)
	if err != nil || !slices.Contains(parts, standIn) {
		return nil
	}
	return func(value string) (string, string) {
		for i := range parts {
			if parts[i] == standIn {
				parts[i] = value
			}
		}
		return scheme, base64.StdEncoding.EncodeToString([]byte(strings.Join(parts, ":")))
	}
}
