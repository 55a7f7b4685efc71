package jobs

import (
	"strings"
	"testing"

	"albert/api"
)

func TestTermsShowSendingWithOrWithoutSites(t *testing.T) {
	for want, job := range map[string]api.NewJob{
		"none (sending is on":             {Send: true},
		"example.com (it may fetch, send": {Send: true, Sites: []string{"example.com"}},
		"example.com (it may only fetch":  {Sites: []string{"example.com"}},
	} {
		if got := Terms(job)[0].Text; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
