package judge

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"albert/internal/layer"
)

// scopeOf widens a Tier 1 call to every read of its kind: the same tool, or
// its kin, in the same declared folders. A call with flagged arguments is judged on its own.
func scopeOf(q *Question) (scope Question, found bool) {
	if q.Effects.Tier() != 1 || len(Flags(q.Arguments)) > 0 {
		return Question{}, false
	}
	scope = *q
	// Every read but the first comes with the labels that the first one raised.
	scope.Labels = q.Labels.Raise(q.Effects.Labels)
	if len(q.Kin) > 0 {
		scope.Tool, scope.ToolHash, scope.Schema = strings.Join(q.Kin, ", "), "", json.RawMessage(`{"type":"object"}`)
	}
	scope.Effects.Reads = nil
	arguments := struct {
		Scope   string   `json:"scope"`
		Folders []string `json:"folders,omitempty"`
	}{Scope: "any read with this tool"}
	for _, read := range q.Effects.Reads {
		folder := read.Root
		if folder == "" {
			folder = path.Dir(read.Name)
		}
		if !slices.Contains(arguments.Folders, folder) {
			arguments.Scope = "any read in these folders"
			arguments.Folders = append(arguments.Folders, folder)
			scope.Effects.Reads = append(scope.Effects.Reads, layer.Path{Name: path.Join(folder, "**"), Layer: read.Layer})
		}
	}
	scope.Arguments = json.RawMessage(encode(arguments))
	return scope, true
}
