// Package broker gives one call a way out of its sandbox: a proxy that reaches
// the granted hosts alone, and lends credentials without showing them.
package broker

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"albert/internal/egress"
	"albert/internal/gate"
	"albert/internal/sandbox"
	"albert/internal/secret"
)

// maxNamed bounds the hosts and credentials of one call, which the owner has to read.
const maxNamed = 64

// Request is what one call may reach and use.
type Request struct {
	// Hosts are each a host or host:port. No port means 80 and 443.
	Hosts []string
	// Credentials name secrets. Their bound hosts are granted too.
	Credentials []string
	// Check, when set, sees each request with its absolute URL, decrypted and
	// still holding stand-ins, and refuses it with an error. If it reads the
	// body it must put one back. It is called concurrently.
	Check func(*http.Request) error
	// Local, when set beside Check, leaves the choice of hosts to Check. A host
	// is then reached at a loopback or private address only if Local says so.
	Local func(hostPort string) bool
	// Failed, when set, hears of each request that passed Check and got no reply.
	Failed func(*http.Request, error)
	// Report, when set, hears what was refused or failed, and the remedy. It is
	// called concurrently, and never after the proxy was closed.
	Report func(problem string)
}

// Broker opens proxies. It is safe for concurrent use.
type Broker struct {
	// Closed hosts are out of reach, except to a call with a credential that the
	// owner bound to them. Set it before the first use.
	Closed egress.Closed

	secrets *secret.Store
	limits  limits
	roots   *x509.CertPool // that vouch for the hosts; nil means the system's
}

// New returns a broker that lends the store's secrets that are bound to hosts.
func New(secrets *secret.Store) *Broker {
	return &Broker{secrets: secrets, limits: defaultLimits}
}

// Credentials lists the secrets that a call may name.
func (b *Broker) Credentials() ([]secret.Entry, error) {
	entries, err := b.secrets.List()
	return slices.DeleteFunc(entries, func(entry secret.Entry) bool {
		return len(entry.Hosts) == 0 || strings.HasPrefix(entry.Name, secret.ModelKey)
	}), err
}

// Effects lists every site that a request could reach, in normal form.
func (b *Broker) Effects(request Request) ([]gate.Destination, error) {
	granted, loans, err := b.resolve(request)
	if err != nil {
		return nil, err
	}
	var destinations []gate.Destination
	for _, site := range granted {
		if !lendsTo(loans, site) && b.Closed.Names(net.JoinHostPort(site.host, cmp.Or(site.port, "443"))) {
			return nil, fmt.Errorf("%s: %w", site, egress.ErrClosed)
		}
		destinations = append(destinations, gate.Destination{Kind: gate.Site, Name: site.String()})
	}
	return destinations, nil
}

// Open starts a proxy inside box, for commands that are given env. Closing it
// ends every connection, and with it the stand-ins and the certificate authority.
func (b *Broker) Open(box sandbox.Sandbox, request Request) (env []string, closeProxy func(), err error) {
	p, err := b.newProxy(request)
	if err != nil {
		return nil, nil, err
	}
	if err := box.CopyIn(bundleFile, p.authority.bundle()); err != nil {
		return nil, nil, err
	}
	listener, port, err := sandbox.Listener(box)
	if err != nil {
		return nil, nil, err
	}
	return p.environment(port), p.serve(listener), nil
}

func (b *Broker) resolve(request Request) (granted sites, loans []loan, err error) {
	if len(request.Hosts)+len(request.Credentials) > maxNamed {
		return nil, nil, fmt.Errorf("name at most %d hosts and credentials in one call", maxNamed)
	}
	if granted, err = parseSites(request.Hosts); err != nil || len(request.Credentials) == 0 {
		return granted, nil, err
	}
	usable, err := b.Credentials()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(request.Credentials))) {
		at := slices.IndexFunc(usable, func(entry secret.Entry) bool { return entry.Name == name })
		if at < 0 {
			return nil, nil, unusable(name, usable)
		}
		bound, err := parseSites(usable[at].Hosts)
		if err != nil {
			return nil, nil, fmt.Errorf("the hosts of %s: %w", name, err)
		}
		granted, loans = granted.with(bound...), append(loans, loan{name: name, bound: bound})
	}
	return granted, loans, nil
}

// unusable reads the same for a secret that is missing and one that is never lent.
func unusable(name string, usable []secret.Entry) error {
	message := fmt.Sprintf("no credential %.64q can be used; the owner adds one with `albert secret set NAME --host HOST`", name)
	if len(usable) > 0 {
		message += ". Usable: " + Names(usable)
	}
	return errors.New(message)
}

// Names lists credentials for the agent, each with its hosts.
func Names(credentials []secret.Entry) string {
	var names []string
	for _, entry := range credentials {
		names = append(names, entry.Name+" ("+strings.Join(entry.Hosts, ", ")+")")
	}
	return strings.Join(names, ", ")
}
