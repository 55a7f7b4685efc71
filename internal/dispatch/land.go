package dispatch

import (
	"cmp"
	"context"
	"encoding/json"

	"albert/api"
	"albert/internal/change"
	"albert/internal/tool"
	"albert/internal/visible"
)

// Land takes a change set that no tool made down the end of the path: the gate,
// the owner, apply and record. An owner who is present is always asked. Rules
// and the audit log know it by name, as they would a tool.
func (d *Dispatcher) Land(ctx context.Context, turn *Turn, name, summary string, set change.Set) (api.Call, error) {
	summary = visible.Clip(d.Scrub(summary), maxSummaryChars)
	arguments, _ := json.Marshal(map[string]string{"command": summary})
	c := &call{
		turn: turn, tool: &tool.Registered{Tool: tool.Tool{Name: name}}, view: d.Files.View(),
		labels: turn.Labels, reviewed: turn.OwnerPresent,
		line: api.Call{ID: turn.ID, Tool: name, Arguments: arguments, Summary: summary, Tier: 2, Outcome: api.Running},
	}
	err := d.apply(ctx, c, set)
	c.finish("", false)
	err = cmp.Or(err, d.record(c, kindResult))
	return c.line, err
}
