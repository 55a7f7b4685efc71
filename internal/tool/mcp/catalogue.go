package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"albert/internal/gate"
	"albert/internal/tool"
	"albert/internal/visible"
)

// One search gives so many tools in full, and so many more by name.
const maxDefined, maxNamed = 5, 60

// catalogue holds the tools that are kept out of requests.
type catalogue struct {
	servers  []string
	unlisted []tool.Tool
}

func (c *catalogue) add(server string, tools []tool.Tool) {
	for i := range tools {
		tools[i].Unlisted = true
	}
	c.servers, c.unlisted = append(c.servers, fmt.Sprintf("%s (%d)", server, len(tools))), append(c.unlisted, tools...)
}

func (c *catalogue) tools() []tool.Tool {
	if len(c.unlisted) == 0 {
		return nil
	}
	return []tool.Tool{{
		Name:        "find_tools",
		Description: "Search by keywords for more tools, of these servers: " + strings.Join(c.servers, ", ") + ".",
		Schema:      tool.Object(`"query":{"type":"string"}`, `"query"`),
		Describe:    tool.Typed(c.describe),
	}, {
		Name:        tool.Caller,
		Description: "Call a tool that find_tools gave, with arguments that fit its schema.",
		Schema:      tool.Object(`"name":{"type":"string"},"arguments":{"type":"object"}`, `"name"`),
		// A call that names a tool was unwrapped, and never gets here.
		Describe: func(tool.Scope, json.RawMessage) (tool.Action, error) {
			return tool.Action{}, errors.New("name a tool that find_tools gave")
		},
	}}
}

type search struct {
	Query string `json:"query"`
}

func (c *catalogue) describe(scope tool.Scope, s search) (tool.Action, error) {
	return tool.Action{
		Effects: gate.Effects{Declared: true, Labels: gate.Untrusted}, Summary: s.Query, Contained: true,
		Run: func(context.Context) (tool.Result, error) {
			return tool.Result{Text: tool.Fit(c.find(s.Query), scope.MaxResult)}, nil
		},
	}, nil
}

func (c *catalogue) find(query string) string {
	found := tool.Rank(c.unlisted, query, func(t tool.Tool) (string, string) { return t.Name, t.Description })
	if len(found) == 0 {
		return "No tool matches. Try other words, or a server's name."
	}
	lines := []string{fmt.Sprintf("%d of %d tools match. Search for a name to get its schema.", len(found), len(c.unlisted))}
	for i, t := range found[:min(len(found), maxDefined+maxNamed)] {
		if i < maxDefined {
			lines = append(lines, entry(t))
		} else {
			lines = append(lines, t.Name+": "+visible.Line(visible.Clip(t.Description, 60)))
		}
	}
	return strings.Join(lines, "\n")
}

func entry(t tool.Tool) string {
	return fmt.Sprintf("%s: %s\nSchema: %s\n", t.Name, t.Description, t.Schema)
}
