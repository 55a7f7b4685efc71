package jobs

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/internal/egress/broker"
	"albert/internal/registry"
)

// Setup is what the owner has set up, and so what a job may name.
type Setup struct {
	Registry registry.File
	Broker   *broker.Broker
	Zone     func() (*time.Location, error)
	Scrub    func(string) string
}

// Complete gives a job the owner's zone and its credentials' sites, and
// refuses one that lists what is not set up.
func (s Setup) Complete(job api.NewJob) (api.NewJob, error) { return s.CompleteEdit(job, api.NewJob{}) }

// CompleteEdit is Complete for the new settings of a job. The credentials that
// it had add nothing, since their secrets may have gained hosts meanwhile.
func (s Setup) CompleteEdit(job, before api.NewJob) (api.NewJob, error) {
	if job.Zone == "" {
		owners, err := s.Zone()
		if err != nil {
			return job, err
		}
		job.Zone = owners.String()
	}
	job.Prompt, job.Accounts, job.Sites = s.Scrub(job.Prompt), slices.Clone(job.Accounts), slices.Clone(job.Sites)
	for i, name := range job.Accounts {
		at := slices.IndexFunc(s.Registry.Accounts, func(a registry.Account) bool { return a.Name == name || strings.EqualFold(a.Address, name) })
		if len(s.Registry.Accounts) == 0 {
			return job, fmt.Errorf("there is no account %.80q; connect one with `albert account add`", name)
		}
		if at < 0 {
			return job, fmt.Errorf("there is no account %.80q; there are %q", name, s.Accounts())
		}
		job.Accounts[i] = s.Registry.Accounts[at].Name
	}
	if job.Search && s.Registry.Search == nil {
		return job, errNoSearch
	}
	added := slices.DeleteFunc(slices.Clone(job.Credentials), func(name string) bool { return slices.Contains(before.Credentials, name) })
	bound, err := s.Broker.Effects(broker.Request{Credentials: added})
	for _, site := range bound {
		job.Sites, job.Send = append(job.Sites, site.Name), true
	}
	return job, err
}

var errNoSearch = api.Invalid("no search provider is set up; see `albert search set --help`")

// Accounts names the accounts.
func (s Setup) Accounts() (names []string) {
	for _, a := range s.Registry.Accounts {
		names = append(names, a.Name)
	}
	return names
}
