package bench

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// metric is a row of the table. Less is better in each.
type metric struct {
	name string
	// share is the goal as a share of PicoClaw's figure, and limit as a figure.
	share, limit float64
}

var (
	firstRequest   = metric{name: "first request, bytes", share: 0.5}
	readStep       = metric{name: "read step, ms", share: 0.5}
	writeStep      = metric{name: "write step, ms"}
	shellStep      = metric{name: "shell step, ms", share: 1}
	pacedShellStep = metric{name: "shell step after 30 ms of thought, ms", share: 1}
	hello          = metric{name: "hello, ms", share: 0.5}
	helloAfterRest = metric{name: "first hello after idling, ms"}
	helloAlone     = metric{name: "hello with no server, ms"}
	serverReady    = metric{name: "server ready, ms", share: 0.5}
	idleRSS        = metric{name: "idle RSS, MiB", share: 0.5}
	idleAnonymous  = metric{name: "of that anonymous, MiB"}
	installedSize  = metric{name: "installed size, MB", limit: 45}
	taskTime       = metric{name: "task: wall time, s"}
	taskOverhead   = metric{name: "task: time outside the models, ms"}
	taskBytes      = metric{name: "task: all requests, kB"}
	taskJudged     = metric{name: "task: judge round trips", limit: 20}
	taskOthers     = metric{name: "task: other extra round trips"}
)

// printTable writes Markdown. The first agent is Albert, and each ratio is its figure over the other's.
func printTable(to io.Writer, agents []*agent) {
	table := tabwriter.NewWriter(to, 0, 0, 1, ' ', 0)
	defer table.Flush()
	line := func(cells []string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	heads := []string{""}
	for _, a := range agents {
		if heads = append(heads, a.name); a.isPeer {
			heads = append(heads, "ratio")
		}
	}
	heads = append(heads, "goal")
	line(heads)
	line(strings.Fields(strings.Repeat("--- ", len(heads))))
	for _, m := range []metric{
		firstRequest, taskBytes, taskJudged, taskOthers, taskTime, taskOverhead, readStep, writeStep, shellStep, pacedShellStep,
		hello, helloAfterRest, helloAlone, serverReady, idleRSS, idleAnonymous, installedSize,
	} {
		line(m.row(agents))
	}
}

func (m metric) row(agents []*agent) []string {
	ours := median(agents[0].figures[m])
	cells, goal := []string{m.name}, ""
	if m.limit > 0 {
		goal = verdict(fmt.Sprint("at most ", m.limit), ours <= m.limit)
	}
	for _, a := range agents {
		figure, ratio := "", ""
		if len(a.figures[m]) > 0 {
			theirs := median(a.figures[m])
			if figure = rounded(theirs); theirs > 0 {
				ratio = fmt.Sprintf("%.2g", ours/theirs)
			}
			if a.name == goalSetter && m.share > 0 {
				goal = verdict(fmt.Sprintf("%v of %s's", m.share, a.name), ours <= m.share*theirs)
			}
		}
		if cells = append(cells, figure); a.isPeer {
			cells = append(cells, ratio)
		}
	}
	return append(cells, goal)
}

func verdict(goal string, met bool) string {
	if met {
		return goal + ": met"
	}
	return goal + ": **missed**"
}

func rounded(figure float64) string {
	if figure >= 100 {
		return fmt.Sprintf("%.0f", figure)
	}
	return fmt.Sprintf("%.3g", figure)
}
