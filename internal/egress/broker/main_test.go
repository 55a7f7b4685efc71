package broker

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"albert/internal/secret"
)

// Every host in these tests is a loopback server that the test started.

const decoy = "decoy/Token+7f3a9c1e5b&x"

type fixture struct {
	testing.TB
	*Broker
	mu       sync.Mutex
	problems []string
}

func newFixture(t testing.TB) *fixture {
	secrets, err := secret.Create(secret.Options{Kind: "file", Home: t.TempDir()})
	f := &fixture{TB: t, Broker: New(secrets)}
	f.must(err)
	f.roots = x509.NewCertPool()
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("%q is missing from %.2000q", part, text)
		}
	}
}

func (f *fixture) report(problem string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.problems = append(f.problems, problem)
}

func (f *fixture) reported() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.problems, "\n")
}

// host starts a server that speaks that scheme, with a certificate that the broker trusts.
func (f *fixture) host(scheme string, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	if scheme == "http" {
		server.Start()
	} else {
		server.StartTLS()
		f.roots.AddCert(server.Certificate())
	}
	f.Cleanup(server.Close)
	return server
}

// forbidden starts a server that nothing may reach.
func (f *fixture) forbidden(scheme string) *httptest.Server {
	return f.host(scheme, func(_ http.ResponseWriter, r *http.Request) { f.Errorf("%s %s got through", r.Method, r.URL) })
}

func nameOf(server *httptest.Server) string { return server.Listener.Addr().String() }

// lend binds the decoy to a server, under the name TOKEN.
func (f *fixture) lend(server *httptest.Server) Request {
	f.must(f.secrets.Set("TOKEN", secret.New(decoy), []string{nameOf(server)}))
	return Request{Credentials: []string{"TOKEN"}}
}

// session is a proxy on an ordinary port, with a client that trusts what a sandbox would.
type session struct {
	*fixture
	proxy            *proxy
	address, standIn string
	transport        *http.Transport
	stop             func()
}

func (f *fixture) open(request Request) *session {
	request.Report = f.report
	p, err := f.newProxy(request)
	f.must(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	s := &session{fixture: f, proxy: p, address: listener.Addr().String(), stop: p.serve(listener)}
	f.Cleanup(s.stop)
	roots := f.roots.Clone()
	if p.authority != nil {
		roots.AddCert(p.authority.root)
	}
	for _, loan := range p.lender.loans {
		s.standIn = loan.standIn
	}
	s.transport = &http.Transport{
		Proxy:           http.ProxyURL(&url.URL{Scheme: "http", Host: s.address}),
		TLSClientConfig: &tls.Config{RootCAs: roots}, DisableCompression: true,
	}
	return s
}

// request takes headers as names and values.
func (s *session) request(address string, headers ...string) *http.Request {
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, address, nil)
	s.must(err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

// do follows redirects, and returns all that the client learns, errors included.
func (s *session) do(request *http.Request) string {
	reply, err := (&http.Client{Transport: s.transport}).Do(request)
	if err != nil {
		return "error: " + err.Error()
	}
	defer reply.Body.Close()
	var all strings.Builder
	all.WriteString(reply.Status + "\n")
	_ = reply.Header.Write(&all)
	if _, err := io.Copy(&all, reply.Body); err != nil {
		all.WriteString("error: " + err.Error())
	}
	_ = reply.Trailer.Write(&all)
	return all.String()
}

func (s *session) get(address string, headers ...string) string {
	return s.do(s.request(address, headers...))
}

func (s *session) authorized(address string, headers ...string) string {
	return s.get(address, append(headers, "Authorization", "Bearer "+s.standIn)...)
}

func (s *session) dial() net.Conn {
	conn, err := net.Dial("tcp", s.address)
	s.must(err)
	s.must(conn.SetDeadline(time.Now().Add(time.Minute)))
	s.Cleanup(func() { _ = conn.Close() })
	return conn
}

// tunnel returns a connection on which CONNECT has succeeded.
func (s *session) tunnel(target string) net.Conn {
	conn := s.dial()
	_, err := io.WriteString(conn, "CONNECT "+target+" HTTP/1.1\r\nHost: "+target+"\r\n\r\n")
	s.must(err)
	status, err := bufio.NewReader(conn).ReadString('\n')
	s.must(err)
	s.contains(status, "200")
	return conn
}

// exchange sends raw bytes and reads until the proxy hangs up.
func exchange(conn net.Conn, text string) string {
	_, _ = io.WriteString(conn, text)
	reply, _ := io.ReadAll(conn)
	return string(reply)
}

func hello(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "hello "+r.Host) }

var schemes = []string{"http", "https"}
