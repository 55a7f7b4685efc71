package manpage

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestHelpStaysText(t *testing.T) {
	run := func(*cobra.Command, []string) {}
	root := &cobra.Command{Use: "tool", Short: "Does work"}
	sub := &cobra.Command{Use: "sub NAME", Long: ".env is hidden\n'quoted' \\fB …", Run: run}
	sub.Flags().StringP("out", "o", "a.txt", "write to `FILE`")
	root.AddCommand(sub, &cobra.Command{Use: "secret", Hidden: true, Run: run})
	var page strings.Builder
	if err := Write(&page, root); err != nil || strings.Contains(page.String(), "secret") {
		t.Fatalf("%v\n%s", err, &page)
	}
	for _, line := range []string{
		`tool \- Does work`, ".SS tool sub NAME [flags]", `\&.env is hidden`, `\(aqquoted\(aq \efB \[u2026]`,
		`.B \-o, \-\-out FILE`, "write to FILE (default a.txt)",
	} {
		if !strings.Contains(page.String(), "\n"+line+"\n") {
			t.Errorf("no line %s in\n%s", line, &page)
		}
	}
}

func TestATableKeepsItsRows(t *testing.T) {
	var page strings.Builder
	err := Write(&page, &cobra.Command{Use: "tool", Long: "Talk.\n\n/new   start\n/exit  leave\n\nEnter sends."})
	if want := "\nTalk.\n.PP\n.EX\n/new   start\n/exit  leave\n.EE\n.PP\nEnter sends.\n"; err != nil || !strings.Contains(page.String(), want) {
		t.Errorf("%v\n%s", err, &page)
	}
}
