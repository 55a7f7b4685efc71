package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"albert/internal/registry"
	"albert/internal/visible"
)

func FuzzAnOfferedToolIsSafeToShowAndStore(f *testing.F) {
	for _, schema := range []string{
		`{"type":"object","properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{"enum":[1.5,"<"]}}}`,
		`{"type":"object","$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}}`,
		`{"type":"object","$REF":"https://example.com/s"}`,
		`{"type":"object","description":"d\u0065coy"}`,
	} {
		f.Add(`[{"name":"a b","description":"\u001b[2J","inputSchema":` + schema + `},{"name":"a_b","inputSchema":{"type":"object"}}]`)
	}
	f.Fuzz(func(t *testing.T, listing string) {
		var offered []*sdk.Tool
		if json.Unmarshal([]byte(listing), &offered) != nil || slices.Contains(offered, nil) || len(listing) > 4096 {
			return
		}
		tools, leftOut, err := define(registry.Server{Name: "s"}, offered, strings.NewReplacer("decoy", "[secret]").Replace)
		if err != nil || len(tools)+len(leftOut) != len(offered) || strings.Contains(fmt.Sprint(leftOut), "decoy") {
			t.Fatalf("got %v, %q, %v", tools, leftOut, err)
		}
		seen := map[string]bool{}
		for _, one := range tools {
			shown := one.Own + " " + one.Description + " " + string(one.Schema)
			again, err := registry.CanonicalSchema(one.Schema)
			if err != nil || !bytes.Equal(again, one.Schema) || strings.Contains(shown, "decoy") || visible.Prose(one.Description) != one.Description ||
				seen[one.Name] || len(one.Name) > registry.MaxToolName || strings.Trim(one.Name, registry.ToolLetters) != "" {
				t.Errorf("%q: %s, %v", one.Name, shown, err)
			}
			seen[one.Name] = true
		}
	})
}
