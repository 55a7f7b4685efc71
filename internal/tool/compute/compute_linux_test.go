package compute

import (
	"encoding/json"
	"strings"
	"testing"

	"albert/internal/tool"
)

func TestCompute(t *testing.T) {
	const maxResult = 500
	for _, tc := range []struct {
		code, want string
		failed     bool
	}{
		{"console.log('a');\n6 * 7", "a\n42", false},
		{"", "no output", false},
		{"console.log('a'); throw Error('b')", "a\nUncaught Error: b", true},
		{"'x'.repeat(1e6)", "Print less.", true},
	} {
		raw, _ := json.Marshal(arguments{tc.code})
		action, err := Tool().Describe(tool.Scope{MaxResult: maxResult}, raw)
		if err != nil {
			t.Fatal(err)
		}
		if tier := action.Effects.Tier(); tier != 0 || action.Effects.Labels != 0 || strings.Contains(action.Summary, "\n") {
			t.Errorf("%q is tier %d: %+v", tc.code, tier, action)
		}
		result, err := action.Run(t.Context())
		if err != nil || !strings.Contains(result.Text, tc.want) || result.Failed != tc.failed || len(result.Text) > maxResult {
			t.Errorf("%q gave %+v, %v; want %q", tc.code, result, err, tc.want)
		}
	}
}
