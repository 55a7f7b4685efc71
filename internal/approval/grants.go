package approval

import (
	"database/sql"
	"slices"
	"sync"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/clock"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/layer"
	"albert/internal/store"
)

// grantLifetime is how long a grant lasts.
const grantLifetime = time.Hour

// Grants are the folders and destinations that the owner opened to single conversations.
type Grants struct {
	db    *store.DB
	audit *audit.Log
	// Check refuses a folder that may never be granted.
	Check func(folder string) error

	mu     sync.Mutex
	grants []api.Grant
}

// OpenGrants loads the grants in force.
func OpenGrants(db *store.DB, log *audit.Log, check func(folder string) error) (*Grants, error) {
	grants, err := store.ListJSON[api.Grant](db, `SELECT granted FROM grants WHERE expires > ? ORDER BY expires`, time.Now().UnixMilli())
	return &Grants{db: db, audit: log, Check: check, grants: grants}, err
}

// AddFolder opens a folder, whose links are resolved, to a conversation.
func (g *Grants) AddFolder(request api.FolderGrant) (api.Grant, error) {
	if err := g.Check(request.Folder); err != nil {
		return api.Grant{}, api.Invalid("%v", err)
	}
	return g.add(api.Grant{Conversation: request.Conversation, Folder: request.Folder, Write: request.Write})
}

// AddDestination lets calls like the approved one reach a destination, until a
// label rises that it would not have raised. Only a yes to an irreversible call
// covers another.
func (g *Grants) AddDestination(conversation, destination string, approved gate.Call) error {
	_, err := g.add(api.Grant{
		Conversation: conversation, Tool: approved.Tool, Destination: destination,
		Write: approved.Effects.Irreversible, Labels: approved.Labels.Raise(approved.Effects.Labels).Names(),
	})
	return err
}

func (g *Grants) add(grant api.Grant) (api.Grant, error) {
	grant.ID, grant.Expires = home.NewID(), time.Now().Add(grantLifetime)
	if _, err := g.audit.Append(audit.Entry{Kind: "grant", Conversation: grant.Conversation, Summary: "granted " + grant.Folder + grant.Destination}, grant); err != nil {
		return api.Grant{}, err
	}
	if _, err := g.db.Exec(`INSERT INTO grants (id, granted, expires) VALUES (?, ?, ?)`, grant.ID, store.JSON{Of: grant}, grant.Expires.UnixMilli()); err != nil {
		return api.Grant{}, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.grants = append(g.grants, grant)
	return grant, nil
}

// Revoke ends a grant at once, even if that cannot be recorded.
func (g *Grants) Revoke(id string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	at := slices.IndexFunc(g.grants, func(grant api.Grant) bool { return grant.ID == id })
	if at < 0 {
		return api.NotFound("there is no grant %q; `albert grants list` shows those in force", id)
	}
	grant := g.grants[at]
	g.grants = slices.Delete(g.grants, at, at+1)
	if err := g.db.Durably(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM grants WHERE id = ? OR expires < ?`, id, time.Now().UnixMilli())
		return err
	}); err != nil {
		return err
	}
	_, err := g.audit.Append(audit.Entry{Kind: "grant", Conversation: grant.Conversation, Summary: "revoked " + grant.Folder + grant.Destination}, grant)
	return err
}

// Expire deletes the grants that have ended.
func (g *Grants) Expire() error {
	_, err := g.db.Exec(`DELETE FROM grants WHERE expires < ?`, time.Now().UnixMilli())
	return err
}

// List gives the grants in force.
func (g *Grants) List() []api.Grant {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.grants = slices.DeleteFunc(g.grants, func(grant api.Grant) bool { return clock.Expired(grant.Expires, grantLifetime) })
	return append([]api.Grant{}, g.grants...)
}

// Folders gives the folders that a conversation has been granted.
func (g *Grants) Folders(conversation string) []layer.Folder {
	var folders []layer.Folder
	for _, grant := range g.List() {
		if grant.Conversation != conversation || grant.Folder == "" {
			continue
		}
		folder := layer.Folder{Path: grant.Folder, Layer: layer.Reference}
		if grant.Write {
			folder.Layer = layer.Workspace
		}
		folders = append(folders, folder)
	}
	return folders
}

// Destinations gives those of a call's destinations that a grant covers.
func (g *Grants) Destinations(conversation string, call gate.Call) []gate.Destination {
	var granted []gate.Destination
	for _, destination := range call.Effects.Destinations {
		if slices.ContainsFunc(g.List(), func(grant api.Grant) bool {
			risen := slices.ContainsFunc(call.Labels.Names(), func(label string) bool { return !slices.Contains(grant.Labels, label) })
			return grant.Conversation == conversation && grant.Tool == call.Tool && grant.Destination == destination.Name &&
				!risen && (grant.Write || !call.Effects.Irreversible)
		}) {
			granted = append(granted, destination)
		}
	}
	return granted
}
