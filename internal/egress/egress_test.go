package egress

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// A decoy is a loopback server that counts its connections.
type decoy struct {
	address     string
	connections atomic.Int32
}

func newDecoy(t *testing.T, handler http.Handler) *decoy {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	d := &decoy{address: server.Listener.Addr().String()}
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			d.connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return d
}

func head(t *testing.T, client *http.Client, destination string) (status int, err error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodHead, "http://"+destination, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestLoopbackIsClosedUnlessAllowed(t *testing.T) {
	allowed, other := newDecoy(t, http.NotFoundHandler()), newDecoy(t, http.NotFoundHandler())
	byName := strings.Replace(other.address, "127.0.0.1", "localhost", 1)
	for _, client := range []*http.Client{Client(), Client(allowed.address), LocalClient(allowed.address)} {
		for _, destination := range []string{other.address, byName} {
			_, err := head(t, client, destination)
			expect(t, destination, err, false)
		}
	}
	if n := other.connections.Load(); n != 0 {
		t.Errorf("a refused server got %d connections", n)
	}
}

func TestAllowedServerIsReachedOverOneConnection(t *testing.T) {
	for _, newClient := range []func(string) *http.Client{LocalClient, func(d string) *http.Client { return Client(d) }} {
		server := newDecoy(t, http.NotFoundHandler())
		client := newClient(server.address)
		for range 3 {
			_, err := head(t, client, server.address)
			expect(t, "request", err, true)
		}
		if n := server.connections.Load(); n != 1 {
			t.Errorf("three requests took %d connections", n)
		}
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	target := newDecoy(t, http.NotFoundHandler())
	server := newDecoy(t, http.RedirectHandler("http://"+target.address, http.StatusTemporaryRedirect))
	status, err := head(t, Client(server.address, target.address), server.address)
	if err != nil || status != http.StatusTemporaryRedirect || target.connections.Load() != 0 {
		t.Errorf("got %d, %v and %d connections to the target", status, err, target.connections.Load())
	}
}

// net/http never proxies loopback, so no request here could show this.
func TestNoAmbientProxy(t *testing.T) {
	if Client().Transport.(*http.Transport).Proxy != nil {
		t.Error("the client would use a proxy, whose address is all that it could check")
	}
}
