package broker

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"albert/internal/secret"
)

// BenchmarkRequest times a 1 KB reply. What the proxy adds is the gap to "direct".
func BenchmarkRequest(b *testing.B) {
	page := strings.Repeat("x", 1<<10)
	for _, scheme := range schemes {
		for _, connection := range []string{"kept", "new"} {
			for _, way := range []string{"direct", "hosts", "credential"} {
				b.Run(scheme+"/"+connection+"/"+way, func(b *testing.B) {
					f := newFixture(b)
					server := f.host(scheme, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
					request := Request{Hosts: []string{nameOf(server)}}
					if way == "credential" {
						request = f.lend(server)
					}
					s := f.open(request)
					if s.transport.DisableKeepAlives = connection == "new"; way == "direct" {
						s.transport.Proxy = nil
					}
					for b.Loop() {
						f.contains(s.authorized(server.URL), page)
					}
				})
			}
		}
	}
}

func BenchmarkScrub(b *testing.B) {
	chunk := []byte(strings.Repeat(`{"id":"6465f3a9","name":"ordinary data, decoded"},`, 640))
	s := newScrubber(io.Discard, needlesFor(secret.New(decoy)))
	b.SetBytes(int64(len(chunk)))
	for b.Loop() {
		_, _ = s.Write(chunk)
	}
}
