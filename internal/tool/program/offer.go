package program

import (
	"cmp"
	"database/sql"
	"slices"

	"albert/api"
	"albert/internal/registry"
	"albert/internal/store"
	"albert/internal/visible"
)

const (
	maxToolsPerApp        = 50
	maxWaiting            = 200
	defaultTimeoutSeconds = 60
)

// check gives an offer's tools with their hashes, or the first fault in it.
func check(program string, offer api.ToolOffer) (tools []registry.ProgramTool, _ error) {
	if program == "" {
		return nil, api.Invalid("a program that has tools must send a secret key of its own in the %s header", api.ProgramHeader)
	}
	if err := registry.CheckOwner(offer.App); err != nil {
		return nil, api.Invalid("the app: %v", err)
	}
	if len(offer.Tools) > maxToolsPerApp {
		return nil, api.Invalid("the app has %d tools; the limit is %d", len(offer.Tools), maxToolsPerApp)
	}
	for _, defined := range offer.Tools {
		t, err := registry.ProgramTool{
			Name: offer.App + registry.Separator + defined.Name, Program: program,
			Description: defined.Description, Schema: defined.Schema,
			Effects:        registry.Declaration(*cmp.Or(defined.Effects, &api.DeclaredEffects{})),
			TimeoutSeconds: cmp.Or(defined.TimeoutSeconds, defaultTimeoutSeconds),
		}.Hashed()
		if err == nil {
			err = checkTypes(t.Schema)
		}
		if err != nil {
			return nil, api.Invalid("the tool %q: %v", visible.Clip(defined.Name, 80), err)
		}
		if slices.ContainsFunc(tools, named(t.Name)) {
			return nil, api.Invalid("the tool %q is defined twice", defined.Name)
		}
		tools = append(tools, t)
	}
	return tools, nil
}

func named(name string) func(registry.ProgramTool) bool {
	return func(t registry.ProgramTool) bool { return t.Name == name }
}

// keep stores a program's waiting tools in place of its earlier ones, so that
// the owner can confirm them after it has gone.
func (h *Hub) keep(who identity, waiting []registry.ProgramTool) error {
	return h.db.Tx(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM offered_tools WHERE app = ? AND program = ?`, who.app, who.program); err != nil {
			return err
		}
		var others int
		if err := tx.QueryRow(`SELECT count(*) FROM offered_tools`).Scan(&others); err != nil {
			return err
		}
		if others+len(waiting) > maxWaiting {
			return api.Conflict("at most %d tools can wait for the owner; `albert tools remove` makes room", maxWaiting)
		}
		for _, t := range waiting {
			if _, err := tx.Exec(`INSERT INTO offered_tools (hash, program, app, tool) VALUES (?, ?, ?, ?)`,
				t.Hash, who.program, who.app, store.JSON{Of: t}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Waiting lists the tools that were offered and are not confirmed.
func (h *Hub) Waiting() ([]registry.ProgramTool, error) {
	offered, err := store.ListJSON[registry.ProgramTool](h.db, `SELECT tool FROM offered_tools ORDER BY rowid`)
	return slices.DeleteFunc(offered, h.isConfirmed), err
}

// Forget drops the waiting tools with that name or hash, and says if there was one.
func (h *Hub) Forget(id string) (found bool, err error) {
	return store.Changed(h.db.Exec(`DELETE FROM offered_tools WHERE ? IN (hash, tool ->> 'name')`, id))
}
