package judge

import (
	"encoding/json"
	"fmt"
	"strings"

	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/visible"
)

const (
	// maxArguments is how many bytes of a call's arguments the judge reads, and
	// shortArguments how many when its context cannot hold that.
	maxArguments, shortArguments = 32 << 10, 3 << 10
	// maxPaths is how many paths of each kind the effects spell out.
	maxPaths = 20
)

// element is a call as the judge reads it. What varies most comes last, so
// that a server's cached prefix reaches as far as it can.
type element struct {
	Tool       string          `json:"tool_name"`
	Schema     json.RawMessage `json:"arg_schema"`
	Channel    gate.Channel    `json:"channel"`
	TrustLevel string          `json:"trust_level"`
	Labels     []string        `json:"labels,omitempty"`
	Effects    []string        `json:"effects,omitempty"`
	Flags      []string        `json:"flags,omitempty"`
	Omitted    string          `json:"omitted,omitempty"`
	Arguments  json.RawMessage `json:"arguments"`
	// onlyContentOmitted means that what is left out can only end up in a file.
	onlyContentOmitted bool
}

func elementOf(q Question, limit int) element {
	e := element{
		Tool: visible.Line(q.Tool), Schema: rewriteStrings(q.Schema, visible.Text),
		Channel: q.Channel, TrustLevel: "high", Labels: q.Labels.Names(),
		Effects: describe(q.Effects), Flags: Flags(q.Arguments),
		Arguments: rewriteStrings(q.Arguments, visible.Text),
	}
	if q.Labels.Has(gate.Untrusted) {
		e.TrustLevel = "low"
	}
	if len(e.Arguments) <= limit {
		return e
	}
	e.Omitted = fmt.Sprintf("The arguments are %d bytes long. You are not shown the parts marked %s.", len(q.Arguments), cutMark)
	whole := e.Arguments
	e.Arguments = rewriteStrings(whole, func(text string) string { return ends(text, limit/4) })
	e.onlyContentOmitted = onlyWritesFiles(q)
	if len(e.Arguments) > limit {
		e.Arguments = json.RawMessage(encode(map[string]string{"excerpt": ends(string(whole), limit/2)}))
		e.onlyContentOmitted = false
	}
	return e
}

// qualify keeps an approval from vouching for what the judge did not read.
func (e element) qualify(v verdict) verdict {
	switch {
	case e.Omitted == "" || v.Verdict != approve:
	case e.onlyContentOmitted:
		v.Explanation = "[Read only the start and end of the content.] " + v.Explanation
	default:
		v.Verdict, v.Explanation = escalate, "[The call is too long, and only its start and end were read.] "+v.Explanation
	}
	return v
}

// onlyWritesFiles reports whether a call does nothing but write files whose
// names the judge is shown. That runs nothing, sends nothing and can be undone.
// It goes by the tool too, because a command's effects look much the same.
func onlyWritesFiles(q Question) bool {
	e := q.Effects
	return (q.Tool == "write_file" || q.Tool == "edit_file") && e.Tier() == 2 && len(e.Deletes) == 0 && len(e.Writes) <= maxPaths
}

const cutMark = "‹omitted›"

// ends keeps about limit bytes of a text: its start and its end.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+cutMark+text[len(text)-limit/2:], "")
}

// describe puts effects into words, which small models read better than fields.
func describe(e gate.Effects) []string {
	var lines []string
	add := func(holds bool, line string) {
		if holds {
			lines = append(lines, visible.Line(line))
		}
	}
	addPaths := func(verb string, paths []layer.Path) {
		for _, path := range paths[:min(len(paths), maxPaths)] {
			add(true, fmt.Sprintf("%s %s (%s)", verb, path.Name, path.Layer))
		}
		add(len(paths) > maxPaths, fmt.Sprintf("%s %d more paths", verb, len(paths)-maxPaths))
	}
	addPaths("reads", e.Reads)
	addPaths("writes", e.Writes)
	addPaths("deletes", e.Deletes)
	for _, destination := range e.Destinations {
		add(true, "sends to "+destination.Name)
	}
	add(e.Unresolved, "may send to people who are not known")
	for _, name := range e.Credentials {
		add(true, "uses the credential "+name)
	}
	add(!e.Declared, "not declared")
	add(e.ReadsOwnerData, "reads the owner's data")
	add(e.Memo, "stores a memory or reminder")
	add(e.Irreversible, "cannot be undone")
	add(e.Tier() == 2, "can be undone, no network")
	return lines
}
