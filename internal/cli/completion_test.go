package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestArgumentsCompleteToWhatTheyTake(t *testing.T) {
	const words, files, folders = cobra.ShellCompDirectiveNoFileComp, cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveFilterDirs
	for _, c := range []struct {
		line, offer string
		directive   cobra.ShellCompDirective
	}{
		{"channel add", "telegram\n", words},
		{"search set", "brave\n", words},
		{"config set", "daily_tokens\n", words},
		{"sandbox use", "namespaces\n", words},
		{"jobs", "runs\t", words},
		{"jobs run", "", words},
		{"channel add telegram", "", words},
		{"restore", "", files},
		{"constitution check", "", files},
		{"jail", "", files},
		{"folders add", "", folders},
	} {
		var out, errOut strings.Builder
		(&app{out: &out, err: &errOut}).run(t.Context(), strings.Split(cobra.ShellCompRequestCmd+" "+c.line+" ", " "))
		offers, directed := strings.CutSuffix(out.String(), fmt.Sprintf(":%d\n", c.directive))
		if !directed || !strings.Contains(offers, c.offer) || (offers == "") != (c.offer == "") {
			t.Errorf("albert %s: got %q", c.line, &out)
		}
	}
}
