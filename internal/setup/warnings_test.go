package setup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/constitution"
	"albert/internal/setup"
)

func TestARuleOnAPathThatLeadsNowhereIsWarnedOf(t *testing.T) {
	user := filepath.Join(t.TempDir(), "[ada]")
	tax := filepath.Join(user, "work", "tax")
	must(t, os.MkdirAll(tax, 0o700))
	meant := fmt.Sprintf("did you mean %q?", tax)
	for _, tc := range [][3]string{
		{"deny", "~/work/Tax", meant},
		{"ask", "~/work/taxx/", meant},
		{"deny", "~/Work/tx/**/*.pdf", meant},
		{"deny", "~/work/tax, ~/work/b", "as a list"},
		{"deny", "~/work/holidays", "guards nothing there now"},
		{"deny", "~/work/tax", ""},
		{"deny", "~/work/*.pdf", ""},
		{"deny", "diary", ""},
		{"allow", "~/work/Tax", ""},
	} {
		rules, err := constitution.Parse(fmt.Appendf(constitution.Default(), "\n```toml\n[[rule]]\nverdict = %q\npath = %q\n```\n", tc[0], tc[1]), user)
		must(t, err)
		got := strings.Join(setup.IdleRules(rules), "\n")
		if (got == "") != (tc[2] == "") || !strings.Contains(got, tc[2]) || strings.Contains(got, "\n") {
			t.Errorf("%s %s gave %q", tc[0], tc[1], got)
		}
	}
}
