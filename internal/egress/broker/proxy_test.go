package broker

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"albert/internal/egress"
)

func allowAll(*http.Request) error { return nil }

func TestOnlyGrantedHostsAreReached(t *testing.T) {
	for _, scheme := range schemes {
		for _, check := range []func(*http.Request) error{nil, allowAll} {
			f := newFixture(t)
			other := f.forbidden(scheme)
			granted := f.host(scheme, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/away" {
					http.Redirect(w, r, other.URL, http.StatusFound)
				}
				hello(w, r)
			})
			s := f.open(Request{Hosts: []string{nameOf(granted)}, Check: check})
			f.contains(s.get(granted.URL), "200 OK", "hello "+nameOf(granted))
			for _, address := range []string{other.URL, granted.URL + "/away", strings.Replace(granted.URL, "127.0.0.1", "localhost", 1)} {
				f.contains(s.get(address), "Forbidden")
			}
			f.contains(f.reported(), nameOf(other)+` is not granted to this call; ask again with "`+nameOf(other))
		}
	}
}

func TestAHostSetUpForAnotherPurposeIsClosed(t *testing.T) {
	f := newFixture(t)
	server := f.host("http", hello)
	f.Closed = egress.Closed{nameOf(server)}
	if _, err := f.Effects(Request{Hosts: []string{nameOf(server)}}); !errors.Is(err, egress.ErrClosed) {
		t.Errorf("got %v", err)
	}
	alias := strings.Replace(nameOf(server), "127.0.0.1", "localhost", 1)
	f.contains(f.open(Request{Hosts: []string{alias}}).get("http://"+alias), "403", "another purpose")

	bound := f.lend(server)
	_, err := f.Effects(bound)
	f.must(err)
	f.contains(f.open(bound).get(server.URL), "hello")
}

func TestATunnelShowsTheHostsOwnCertificate(t *testing.T) {
	f := newFixture(t)
	granted := f.host("https", hello)
	request := f.lend(f.forbidden("https"))
	request.Hosts = []string{nameOf(granted)}
	f.must(tls.Client(f.open(request).tunnel(nameOf(granted)), &tls.Config{RootCAs: f.roots, ServerName: "127.0.0.1"}).Handshake())
}

func TestAConnectionServesOnlyTheHostItNamed(t *testing.T) {
	for _, check := range []func(*http.Request) error{nil, allowAll} {
		f := newFixture(t)
		plain, secure := f.forbidden("http"), f.forbidden("https")
		s := f.open(Request{Hosts: []string{nameOf(plain), nameOf(secure)}, Check: check})

		// The server's certificate is good for this name too, as a shared front's would be.
		if tls.Client(s.tunnel(nameOf(secure)), &tls.Config{RootCAs: f.roots, ServerName: "example.com"}).Handshake() == nil {
			t.Error("a handshake for another name went through")
		}
		for _, request := range []string{
			"GET / HTTP/1.1\r\nHost: example.com\r\n\r\n",
			"GET http://example.com/ HTTP/1.1\r\nHost: " + nameOf(plain) + "\r\n\r\n",
			"GET / HTTP/1.1\r\nHost: " + nameOf(secure) + "\r\n\r\n",
			"CONNECT " + nameOf(plain) + " HTTP/1.1\r\n\r\n",
			"GET / HTTP/1.0\r\n\r\n",
		} {
			f.contains(exchange(s.tunnel(nameOf(plain)), request), "403 Forbidden", "under its own name")
		}
		f.contains(exchange(s.tunnel(nameOf(plain)), "SSH-2.0-test\r\n"), "400 Bad Request")
		if check != nil {
			request := s.request(secure.URL)
			request.Host = "example.com"
			f.contains(s.do(request), "403 Forbidden")
		}
	}
}

func TestNoHeaderNamesAnotherHost(t *testing.T) {
	f := newFixture(t)
	granted := f.host("http", func(w http.ResponseWriter, r *http.Request) { _ = r.Write(w) })
	s := f.open(Request{Hosts: []string{nameOf(granted)}})
	got := exchange(s.dial(), "GET "+granted.URL+"/a%2Fb?q=1 HTTP/1.1\r\nHost: example.com\r\nX-Forwarded-Host: example.com\r\nConnection: close\r\n\r\n")
	f.contains(got, "GET /a%2Fb?q=1 ", "Host: "+nameOf(granted))
	if strings.Contains(got, "example.com") {
		t.Errorf("the host got %q", got)
	}
	for _, line := range []string{"GET / HTTP/1.1\r\nHost: " + nameOf(granted), "GET ftp://" + nameOf(granted) + "/ HTTP/1.0"} {
		f.contains(exchange(s.dial(), line+"\r\n\r\n"), "403 Forbidden", "http and https URLs")
	}
}

func TestCheckSeesAndRefusesRequests(t *testing.T) {
	for _, scheme := range schemes {
		f := newFixture(t)
		server := f.forbidden(scheme)
		request := f.lend(server)
		request.Check = func(r *http.Request) error {
			body, _ := io.ReadAll(r.Body)
			if r.Header.Get("Upgrade") != "" {
				return nil
			}
			return errors.New("saw " + r.URL.String() + " " + string(body) + " " + r.Header.Get("Authorization"))
		}
		s := f.open(request)
		post := s.request(server.URL+"/form?a=1", "Authorization", s.standIn)
		post.Method, post.Body = http.MethodPost, io.NopCloser(strings.NewReader("b=2"))
		f.contains(s.do(post), "403", "saw "+server.URL+"/form?a=1 b=2 "+s.standIn)
		f.contains(s.get(server.URL, "Connection", "Upgrade", "Upgrade", "websocket"), "403", "WebSocket")
	}
}

func TestAHostWithAnUntrustedCertificateGetsNothing(t *testing.T) {
	f := newFixture(t)
	server := f.forbidden("https")
	f.roots = x509.NewCertPool()
	f.contains(f.open(f.lend(server)).authorized(server.URL), "502", "unknown authority")
}

func TestClosingEndsEveryConnection(t *testing.T) {
	for _, check := range []func(*http.Request) error{nil, allowAll} {
		f := newFixture(t)
		ended := make(chan struct{})
		server := f.host("https", func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			close(ended)
		})
		s := f.open(Request{Hosts: []string{nameOf(server)}, Check: check})
		reply, err := s.transport.RoundTrip(s.request(server.URL))
		f.must(err)
		s.stop()
		<-ended
		if _, err := io.ReadAll(reply.Body); err == nil {
			t.Error("the reply seemed whole")
		}
		_ = reply.Body.Close()
	}
}

func TestSlowAndEndlessHostsAreCutOff(t *testing.T) {
	misbehave := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/silent" {
			<-r.Context().Done()
		}
		for r.Context().Err() == nil {
			_, _ = w.Write(make([]byte, 64<<10))
		}
	}
	for _, scheme := range schemes {
		for path, want := range map[string]string{"/silent": "silent for 200ms", "/endless": "size limit of one transfer, 1 MB"} {
			f := newFixture(t)
			if f.limits.transfer = 1 << 20; path == "/silent" {
				f.limits.silence = 200 * time.Millisecond
			}
			server := f.host(scheme, misbehave)
			f.open(Request{Hosts: []string{nameOf(server)}}).get(server.URL + path)
			f.contains(f.reported(), want)
		}
	}
}

func TestIdleClientsLoseTheirSeat(t *testing.T) {
	f := newFixture(t)
	f.limits.connections, f.limits.greeting = 1, 300*time.Millisecond
	server := f.host("http", hello)
	s := f.open(Request{Hosts: []string{nameOf(server)}})
	idle := s.tunnel(nameOf(server))
	f.contains(s.get(server.URL), "hello")
	_ = idle.SetDeadline(time.Now().Add(100 * time.Millisecond))
	if _, err := idle.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the second client was served while the first held the only seat: %v", err)
	}
}

func TestLinesOfAStreamArriveAsTheyAreSent(t *testing.T) {
	f := newFixture(t)
	server := f.host("https", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "data: one\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	s := f.open(f.lend(server))
	reply, err := s.transport.RoundTrip(s.request(server.URL))
	f.must(err)
	defer reply.Body.Close()
	line, _ := bufio.NewReader(reply.Body).ReadString('\n')
	f.contains(line, "data: one\n")
}
