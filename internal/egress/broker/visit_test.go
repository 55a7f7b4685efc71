package broker

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"albert/internal/egress"
)

func TestCheckCanChooseTheHosts(t *testing.T) {
	for _, scheme := range schemes {
		f := newFixture(t)
		open, refused, private, closed := f.host(scheme, hello), f.forbidden(scheme), f.forbidden(scheme), f.forbidden(scheme)
		f.Closed = egress.Closed{strings.Replace(nameOf(closed), "127.0.0.1", "localhost", 1)}
		request := Request{
			Local:  func(hostPort string) bool { return hostPort != nameOf(private) },
			Failed: func(r *http.Request, _ error) { f.report("failed " + r.URL.Host) },
		}
		f.contains(f.open(request).get(open.URL), "Forbidden") // Local means nothing without a Check

		request.Check = func(r *http.Request) error {
			if r.URL.Host == nameOf(refused) {
				return errors.New("not this one")
			}
			return nil
		}
		s := f.open(request)
		f.contains(s.get(open.URL), "hello")
		f.contains(s.get(refused.URL), "403", "not this one")
		f.contains(s.get(private.URL), "403", "local or reserved")
		f.contains(s.get(closed.URL), "403", "another purpose")
		f.contains(f.reported(), "failed "+nameOf(private))
	}
}
