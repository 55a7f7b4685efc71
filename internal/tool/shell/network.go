package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"albert/internal/egress/broker"
	"albert/internal/gate"
	"albert/internal/sandbox"
)

const (
	maxProblems      = 5
	maxProblemLength = 400
)

// network is one call's way out. The zero value has none.
type network struct {
	request      broker.Request
	destinations []gate.Destination
	opened       bool
	problems     []string // the proxy's first few, complete once it is closed
}

func (s shell) planNetwork(args arguments) (n network, err error) {
	n.request = broker.Request{Hosts: args.Hosts, Credentials: slices.Compact(slices.Sorted(slices.Values(args.Credentials)))}
	if len(args.Hosts)+len(args.Credentials) > 0 {
		n.destinations, err = s.Broker.Effects(n.request)
	}
	return n, err
}

func (n *network) granted() bool { return len(n.destinations) > 0 }

func (n *network) open(b *broker.Broker, box sandbox.Sandbox) (env []string, closeProxy func(), err error) {
	if !n.granted() {
		return nil, func() {}, nil
	}
	if now, err := b.Effects(n.request); err == nil && !slices.Equal(now, n.destinations) {
		return nil, nil, errors.New("a credential's hosts changed while the call waited; ask again")
	}
	n.request.Report = func(problem string) {
		if problem = fmt.Sprintf("%.*s", maxProblemLength, problem); len(n.problems) < maxProblems && !slices.Contains(n.problems, problem) {
			n.problems = append(n.problems, problem)
		}
	}
	env, closeProxy, err = b.Open(box, n.request)
	n.opened = err == nil
	return env, closeProxy, err
}

// annotate puts what the proxy refused before a note. Many programs print only "403".
func (n *network) annotate(note string) string {
	var lines strings.Builder
	for _, problem := range n.problems {
		lines.WriteString("[network: " + problem + "]\n")
	}
	return strings.TrimSuffix(lines.String()+note, "\n")
}

// lacksNetwork recognises how the common clients fail with no network.
func lacksNetwork(output *excerpt) bool {
	return slices.ContainsFunc([]string{
		"Could not resolve host", "Temporary failure in name resolution", "EAI_AGAIN", "Network is unreachable", "GOPROXY=off",
		"(from versions: none)",
	}, output.mentions)
}
