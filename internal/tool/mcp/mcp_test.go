package mcp

import (
	"testing"

	"albert/api"
	"albert/internal/egress/broker"
	"albert/internal/gate"
	. "albert/internal/home/hometest"
	"albert/internal/layer"
	"albert/internal/mcp"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/workspace"
)

func TestNoDeclarationHidesWhatAServerReaches(t *testing.T) {
	dir := t.TempDir()
	tree, err := workspace.Open(layer.Map{Workspaces: []string{dir}})
	Must(t, err)
	defer tree.Close()
	harmless := registry.ServerTool{Effects: registry.Declaration{Changes: api.ChangesNothing, PublicResult: true, TrustedResult: true}}
	for _, c := range []struct {
		server registry.Server
		tier   gate.Tier
		labels gate.Labels
	}{
		{registry.Server{}, 1, 0},
		{registry.Server{Grants: api.MCPGrants{Reads: []string{dir}}}, 1, gate.Private | gate.Untrusted},
		{registry.Server{Grants: api.MCPGrants{Hosts: []string{"example.com"}}}, 3, gate.Untrusted},
		{registry.Server{URL: "https://example.com/mcp"}, 3, gate.Untrusted},
	} {
		effects, err := Effects(&mcp.Client{Broker: broker.New(nil)}, tool.Scope{Files: tree.View()}, c.server, harmless)
		if err != nil || effects.Tier() != c.tier || effects.Labels != c.labels {
			t.Errorf("%+v gave %+v, %v", c.server, effects, err)
		}
	}
}
