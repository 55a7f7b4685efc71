package compute

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"albert/internal/sandbox"
	"albert/internal/sandbox/javascript"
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
		action, err := Tool(nil).Describe(tool.Scope{MaxResult: maxResult}, raw)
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

// scriptedBackend is a back end with a place of its own for scripts.
type scriptedBackend struct {
	sandbox.Backend
	err error
}

func (b scriptedBackend) RunScript(_ context.Context, code string, _ javascript.Limits) (javascript.Outcome, error) {
	return javascript.Outcome{Output: "elsewhere: " + code}, b.err
}

func TestBackEndThatRunsScriptsGetsThemAll(t *testing.T) {
	for want, backend := range map[string]scriptedBackend{"elsewhere: 6 * 7": {}, "": {err: sandbox.ErrUnavailable}} {
		action, err := Tool(backend).Describe(tool.Scope{}, []byte(`{"code":"6 * 7"}`))
		if err != nil {
			t.Fatal(err)
		}
		if result, err := action.Run(t.Context()); result.Text != want || !errors.Is(err, backend.err) {
			t.Errorf("got %q, %v; want %q, %v", result.Text, err, want, backend.err)
		}
	}
}
