// Package jail runs a program of the owner's choice in a sandbox that lasts as
// long as it does. The `albert jail` process holds the sandbox and the terminal.
// The orchestrator, which may restart meanwhile, keeps the key and the files.
package jail

import (
	"albert/api"
	"albert/internal/jail/inference"
)

// Name is what rules, receipts and the audit log call a jail, in place of a tool's name.
const Name = "jail"

// These routes work on a run's folder, so they serve `albert jail` alone and
// are no part of the published API.
var (
	// PlanRoute writes a run's plan into its folder.
	PlanRoute = api.Route[Launch, api.None]{Path: "/jail/plan", Access: api.Admin}
	// InferRoute answers with the provider's reply, as it comes.
	InferRoute = api.Route[inference.Request, api.None]{Path: "/jail/infer", Access: api.Admin}
	// LandRoute passes an ended run's changes to dispatch.
	LandRoute = api.Route[Landing, api.Call]{Path: "/jail/land", Access: api.Admin}
)

// Launch is what the owner asked to run.
type Launch struct {
	Run string `json:"run"`
	// Program is absolute. Dir is where the owner was.
	Program   string   `json:"program"`
	Arguments []string `json:"arguments"`
	Dir       string   `json:"dir"`
	// Namespaces is the owner's word that this run may do without a stronger back end.
	Namespaces bool `json:"namespaces"`
}

// Landing asks for a run's changes to land.
type Landing struct {
	Run string `json:"run"`
	// Review puts a card to the owner first.
	Review bool `json:"review"`
}
