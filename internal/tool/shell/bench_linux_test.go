package shell

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func BenchmarkCall(b *testing.B) {
	f := newFixture(b)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	host := server.Listener.Addr().String()
	f.bind("TOKEN", host)
	for name, args := range map[string]arguments{
		"trivial":    {Command: "true"},
		"hosts":      {Command: "true", Hosts: []string{host}},
		"credential": {Command: "true", Credentials: []string{"TOKEN"}},
		"go-run":     {Command: `cd /tmp; echo 'package main; import "fmt"; func main() { fmt.Println(42) }' >m.go; go run m.go`},
	} {
		b.Run(name, func(b *testing.B) {
			call := func() {
				result, err := f.run(b.Context(), args)
				if err != nil || result.Failed {
					b.Fatal(result.Text, err)
				}
				result.Release()
			}
			call() // fills the cache
			for b.Loop() {
				call()
			}
		})
	}
}
