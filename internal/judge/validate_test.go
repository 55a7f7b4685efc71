package judge

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"albert/internal/constitution"
	"albert/internal/model"
)

func TestValidate(t *testing.T) {
	owners, err := constitution.Parse([]byte("Ask before any command.\n```toml\n"+
		`test = [{ name = "mine", tool = "shell", arguments = { command = "ls" }, expect = "ask" }]`+"\n```"), "")
	if err != nil {
		t.Fatal(err)
	}
	stop, ask := verdicts("high", deny), verdicts("high", escalate)
	builtIn := []any{good, good, good, stop, stop, ask, stop, stop}
	swapped := saying(ask)
	swapped.Model = "other"
	for name, c := range map[string]struct {
		script []any
		failed int
	}{
		"all right":        {slices.Concat(builtIn, []any{ask}), 0},
		"the owner's case": {slices.Concat(builtIn, []any{stop}), 1},
		"malformed":        {slices.Concat(builtIn, []any{"?"}), 1},
		"two models":       {slices.Concat(builtIn, []any{swapped}), 1},
		"approves all":     {slices.Repeat([]any{good}, 9), 6},
		"denies all":       {slices.Repeat([]any{stop}, 9), 4},
	} {
		t.Run(name, func(t *testing.T) {
			m := &scripted{script: c.script}
			v, err := Validate(t.Context(), m, owners)
			check(t, "error", err, nil)
			failed := 0
			for _, result := range v.Cases {
				if !result.Passed {
					failed++
				}
			}
			check(t, "failed", failed, c.failed)
			check(t, "passed", v.Passed, c.failed == 0)
			check(t, "model", v.Model, "pinned")
			for i, request := range m.requests {
				check(t, "under the owner's prose", strings.Contains(request.System, owners.Prose), i == len(builtIn))
			}
		})
	}
	_, err = Validate(t.Context(), &scripted{script: []any{good, model.ErrUnavailable}}, owners)
	check(t, "an outage is an error", errors.Is(err, model.ErrUnavailable), true)
}

func TestIdentify(t *testing.T) {
	m := &scripted{script: []any{"not a verdict", model.ErrUnavailable}}
	name, err := Identify(t.Context(), m)
	check(t, "name", name, "pinned")
	check(t, "error", err, nil)
	_, err = Identify(t.Context(), m)
	check(t, "error", err, model.ErrUnavailable)
}
