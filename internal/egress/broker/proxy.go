package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"

	"albert/internal/egress"
)

// proxy serves one call.
type proxy struct {
	granted   sites
	closed    egress.Closed
	check     func(*http.Request) error
	local     func(hostPort string) bool // nil unless check chooses the hosts
	failed    func(*http.Request, error)
	lender    *lender
	authority *authority // nil if nothing is decrypted
	limits    limits
	server    *http.Server
	transport *http.Transport
	call      context.Context // done once the proxy is closed

	mu       sync.Mutex
	reporter func(string) // nil once the proxy is closed
}

func (b *Broker) newProxy(request Request) (*proxy, error) {
	granted, loans, err := b.resolve(request)
	if err != nil {
		return nil, err
	}
	p := &proxy{granted: granted, closed: b.Closed, check: request.Check, reporter: request.Report, limits: b.limits}
	if p.check != nil {
		p.local, p.failed = request.Local, request.Failed
	}
	if p.lender, err = newLender(b.secrets, loans); err != nil {
		return nil, err
	}
	if len(loans) > 0 || p.check != nil {
		if p.authority, err = newAuthority(); err != nil {
			return nil, fmt.Errorf("make the proxy's certificate authority: %w", err)
		}
	}
	p.transport = &http.Transport{
		DialContext:            p.dial,
		TLSClientConfig:        &tls.Config{RootCAs: b.roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    p.limits.greeting,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    p.limits.connections,
		MaxIdleConns:           p.limits.connections,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	return p, nil
}

// serve answers on listener until the returned function is called.
func (p *proxy) serve(listener net.Listener) (stop func()) {
	var end func()
	p.call, end = context.WithCancel(context.Background())
	p.server = &http.Server{
		Handler:           p,
		ReadHeaderTimeout: p.limits.greeting,
		IdleTimeout:       p.limits.silence,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError), // the sandbox does not write to Albert's log
		ConnContext: func(_ context.Context, conn net.Conn) context.Context {
			return context.WithValue(p.call, connKey{}, conn)
		},
	}
	go func() { _ = p.server.Serve(entrance{listener, p.call, make(chan struct{}, p.limits.connections)}) }()
	return func() {
		p.mu.Lock()
		p.reporter = nil
		p.mu.Unlock()
		end()
		_ = listener.Close()
	}
}

type connKey struct{}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var err error
	switch inside, tunnelled := r.Context().Value(connKey{}).(*opened); {
	case tunnelled:
		err = p.forwardInside(w, r, inside)
	case r.Method == http.MethodConnect:
		err = p.connect(w, r)
	default:
		err = p.forwardAbsolute(w, r)
	}
	if err != nil && r.Context().Err() == nil {
		p.answer(w, err)
	}
}

// admit returns the granted site that a request names.
func (p *proxy) admit(scheme, authority string) (site, error) {
	target, ok := parseTarget(scheme, authority)
	switch {
	case !ok:
		return site{}, refusal("the proxy takes http and https URLs and CONNECT, each with a valid host")
	case !p.granted.cover(target) && p.local == nil:
		name := target.authority(scheme)
		return site{}, refusal(fmt.Sprintf("%s is not granted to this call; ask again with %q among its hosts", name, name))
	}
	return target, nil
}

func (p *proxy) dial(ctx context.Context, _, destination string) (net.Conn, error) {
	closed := p.closed
	if target, _ := parseSite(destination); lendsTo(p.lender.loans, target) {
		closed = nil
	}
	dial := closed.DialGranted
	if p.local != nil {
		dial = closed.Dialer(p.local(destination))
	}
	conn, err := dial(ctx, destination)
	if err != nil {
		return nil, err
	}
	return leash(p.call, conn, p.limits.silence, func() {}), nil
}

// refusal is the proxy's own no, as opposed to a failure beyond it.
type refusal string

func (r refusal) Error() string { return string(r) }

// answer tells both the command and the caller what went wrong.
func (p *proxy) answer(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if _, own := errors.AsType[refusal](err); own || errors.Is(err, egress.ErrRefused) {
		status = http.StatusForbidden
	}
	p.report(err.Error())
	w.Header().Set("Connection", "close")
	http.Error(w, "Albert's proxy: "+err.Error(), status)
}

func (p *proxy) report(problem string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reporter != nil {
		p.reporter(problem)
	}
}
