package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/tool/declared"
)

const unsandboxed = "Its code runs in the program's own process, outside any sandbox, with that program's rights. " +
	"Albert decides which calls it gets, but cannot hold it to these effects, and only the program can undo what it does."

// Review lists every tool as the owner sees it, by name.
func (h *Hub) Review(scope tool.Scope) ([]api.ProgramTool, error) {
	waiting, err := h.Waiting()
	if err != nil {
		return nil, err
	}
	list := []api.ProgramTool{}
	for _, t := range slices.Concat(h.confirmed, waiting) {
		effects, err := t.Effects.Effects(scope)
		if err != nil {
			return nil, err
		}
		list = append(list, h.review(t, effects))
	}
	slices.SortStableFunc(list, func(a, b api.ProgramTool) int { return cmp.Compare(a.Name, b.Name) })
	return list, nil
}

func (h *Hub) review(t registry.ProgramTool, effects gate.Effects) api.ProgramTool {
	h.mu.Lock()
	link := h.links[identityOf(t)]
	h.mu.Unlock()
	shown := api.ProgramTool{
		ID: t.Hash, Name: t.Name, State: api.ToolNew, Program: t.Program, Connected: link != nil && link.offers(t),
		Description: t.Description, Schema: t.Schema, Effects: api.DeclaredEffects(t.Effects), TimeoutSeconds: t.TimeoutSeconds,
		Tier: int(effects.Tier()), Facts: append(facts(effects), declared.Facts(t.Effects)...), Warnings: []string{unsandboxed},
	}
	switch {
	case h.isConfirmed(t):
		shown.State = api.ToolConfirmed
	case slices.ContainsFunc(h.confirmed, named(t.Name)):
		shown.State = api.ToolChanged
	}
	if slices.ContainsFunc(h.confirmed, func(c registry.ProgramTool) bool { return c.App() == t.App() && c.Program != t.Program }) {
		shown.Warnings = append(shown.Warnings, fmt.Sprintf("It comes from another program than the one that you confirmed as %q: its key differs.", t.App()))
	}
	if folder, found := hidden(effects); found {
		shown.Warnings = append(shown.Warnings, fmt.Sprintf("%s is hidden or holds a hidden place, so this tool can never run.", folder))
	}
	return shown
}

func hidden(effects gate.Effects) (folder string, found bool) {
	for _, path := range slices.Concat(effects.Reads, effects.Writes) {
		if path.Layer == layer.Hidden {
			return path.Name, true
		}
	}
	return "", false
}

// facts says in words what the gate will be told of each call.
func facts(effects gate.Effects) []api.Detail {
	changes := "nothing"
	switch {
	case !effects.Declared:
		changes = "not declared, so it could do anything"
	case effects.Irreversible:
		changes = "things that cannot be undone"
	case effects.Undoable:
		changes = "only what the program says can be undone"
	}
	list := []api.Detail{{Name: "Changes", Text: changes}}
	for _, path := range effects.Reads {
		list = append(list, api.Detail{Name: "Reads", Text: fmt.Sprintf("%s (%s)", path.Name, path.Layer)})
	}
	for _, path := range effects.Writes {
		list = append(list, api.Detail{Name: "Writes", Text: fmt.Sprintf("%s (%s)", path.Name, path.Layer)})
	}
	for _, destination := range effects.Destinations {
		list = append(list, api.Detail{Name: "Sends to", Text: destination.Name})
	}
	result := []string{"public", "trusted"}
	if effects.Labels.Has(gate.Private) {
		result[0] = "private"
	}
	if effects.Labels.Has(gate.Untrusted) {
		result[1] = "untrusted"
	}
	return append(list, api.Detail{Name: "Results", Text: strings.Join(result, " and ")})
}

// Confirm puts the waiting tools with exactly those hashes into a registry.
func Confirm(file *registry.File, waiting []registry.ProgramTool, hashes []string, scope tool.Scope) error {
	if len(hashes) == 0 {
		return api.Invalid("no hash was given")
	}
	var added []registry.ProgramTool
	for _, hash := range hashes {
		at := slices.IndexFunc(waiting, func(t registry.ProgramTool) bool { return t.Hash == hash })
		if at < 0 {
			return api.NotFound("no waiting tool has the hash %.64q; it may have changed since you saw it, so look at `albert tools list` again", hash)
		}
		t := waiting[at]
		effects, err := t.Effects.Effects(scope)
		if err != nil {
			return err
		}
		if folder, found := hidden(effects); found {
			return api.Conflict("%s declares %s, which is hidden or holds a hidden place; have the program declare a narrower folder", t.Name, folder)
		}
		if slices.ContainsFunc(added, named(t.Name)) {
			return api.Conflict("two of these are named %s; confirm one of them by its hash", t.Name)
		}
		added = append(added, t)
		file.Programs = append(slices.DeleteFunc(file.Programs, named(t.Name)), t)
	}
	return nil
}

// Remove takes the tool with that name or hash out of a registry, and says if it was there.
func Remove(file *registry.File, id string) bool {
	before := len(file.Programs)
	file.Programs = slices.DeleteFunc(file.Programs, func(t registry.ProgramTool) bool { return t.Name == id || t.Hash == id })
	return len(file.Programs) < before
}
