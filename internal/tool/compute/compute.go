// Package compute is the tool that runs JavaScript with no I/O.
package compute

import (
	"cmp"
	"context"
	"strings"
	"time"

	"albert/internal/gate"
	"albert/internal/sandbox"
	"albert/internal/sandbox/javascript"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	timeLimit   = 10 * time.Second
	memoryMB    = 256
	outputBytes = 32 << 10
	// noticeBytes leaves room in a result for the words that say why it ends.
	noticeBytes = 100
)

type arguments struct {
	Code string `json:"code"`
}

type runFunc func(ctx context.Context, code string, limits javascript.Limits) (javascript.Outcome, error)

// Tool returns the compute tool. If the back end is a javascript.Runner, every
// script goes to it, and none runs on the host when it fails.
func Tool(backend sandbox.Backend) tool.Tool {
	run := runFunc(javascript.Run)
	if runner, ok := backend.(javascript.Runner); ok {
		run = runner.RunScript
	}
	return tool.Tool{
		Name:        "compute",
		Description: "Run JavaScript. Returns console.log output and the last expression's value. No I/O, modules, timers or Intl.",
		Schema:      tool.Object(`"code":{"type":"string"}`, `"code"`),
		Describe:    tool.Typed(run.describe),
	}
}

func (run runFunc) describe(scope tool.Scope, a arguments) (tool.Action, error) {
	limits := javascript.Limits{
		Time:        timeLimit,
		MemoryMB:    memoryMB,
		OutputBytes: max(cmp.Or(scope.MaxResult, outputBytes)-noticeBytes, noticeBytes),
	}
	return tool.Action{
		Effects:   gate.Effects{Declared: true},
		Contained: true,
		Summary:   visible.Line(visible.Clip(strings.TrimSpace(a.Code), 120)),
		Run: func(ctx context.Context) (tool.Result, error) {
			outcome, err := run(ctx, a.Code, limits)
			if err != nil {
				return tool.Result{}, err
			}
			text := strings.Trim(outcome.Output+"\n"+outcome.Problem, "\n")
			return tool.Result{Text: cmp.Or(text, "(no output, and the last expression has no value)"), Failed: outcome.Problem != ""}, nil
		},
	}, nil
}
