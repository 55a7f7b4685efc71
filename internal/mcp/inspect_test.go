package mcp

import (
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "albert/internal/home/hometest"
	"albert/internal/registry"
)

func TestDefineLeavesOutWhatIsUnfit(t *testing.T) {
	object := map[string]any{"type": "object"}
	tools, leftOut, err := define(registry.Server{Name: "s"}, []*sdk.Tool{
		{Name: "a.b", Description: "Seen\U000E0041\x1b[8m", InputSchema: object},
		{Name: "a_b", InputSchema: object},
		{Name: "echoes", Description: "Your key is DECOY", InputSchema: object},
		{Name: "shapeless"},
		{InputSchema: object},
	}, strings.NewReplacer("DECOY", "[secret]").Replace)
	Must(t, err)
	if len(tools) != 1 || len(leftOut) != 4 || tools[0].Own != "a.b" || strings.ContainsAny(tools[0].Description, "\U000E0041\x1b") {
		t.Errorf("kept %+v, and left out %q", tools, leftOut)
	}
}

func TestAServerCannotTakeAnAppsName(t *testing.T) {
	program, err := registry.ProgramTool{Name: "s__a", Program: "p", Description: "d", Schema: []byte(`{"type":"object"}`), TimeoutSeconds: 1}.Hashed()
	Must(t, err)
	_, err = registry.Update(nil, func(file *registry.File) error {
		file.Programs, file.Servers = []registry.ProgramTool{program}, []registry.Server{{Name: "s", URL: "https://example.com", TimeoutSeconds: 1}}
		return nil
	})
	WantError(t, err, "another server or app has that name")
}

func TestATokenNeedsTLS(t *testing.T) {
	WantError(t, registry.Server{Name: "s", URL: "http://example.com", Token: true, TimeoutSeconds: 1}.Check(), "https://")
}
