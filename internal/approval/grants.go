package approval

import (
	"database/sql"
	"errors"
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
	grants []keptGrant
}

type keptGrant struct {
	api.Grant
	Clock clock.Setting `json:"clock,omitzero"`
}

// OpenGrants loads the grants in force.
func OpenGrants(db *store.DB, log *audit.Log, check func(folder string) error) (*Grants, error) {
	grants, err := store.ListJSON[keptGrant](db, `SELECT granted FROM grants ORDER BY expires`)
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
	_, err := g.add(destinationGrant(conversation, destination, approved))
	return err
}

func destinationGrant(conversation, destination string, approved gate.Call) api.Grant {
	return api.Grant{
		Conversation: conversation, Tool: approved.Tool, Destination: destination,
		Write: approved.Effects.Irreversible, Labels: approved.Labels.Raise(approved.Effects.Labels).Names(),
	}
}

// covers reports whether a destination's grant holds for a call that goes there.
func covers(grant api.Grant, call gate.Call) bool {
	return grant.Tool == call.Tool && !risen(grant.Labels, call.Labels.Names()) && (grant.Write || !call.Effects.Irreversible)
}

func (g *Grants) add(grant api.Grant) (api.Grant, error) {
	grant.ID, grant.Expires = home.NewID(), time.Now().Add(grantLifetime)
	kept := keptGrant{grant, clock.Current()}
	if err := g.audit.Commit(audit.Entry{Kind: "grant", Conversation: grant.Conversation, Summary: "granted " + grant.Folder + grant.Destination}, grant); err != nil {
		return api.Grant{}, err
	}
	if _, err := g.db.Exec(`INSERT INTO grants (id, granted, expires) VALUES (?, ?, ?)`, grant.ID, store.JSON{Of: kept}, grant.Expires.UnixMilli()); err != nil {
		return api.Grant{}, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.grants = append(g.grants, kept)
	return grant, nil
}

// Revoke ends a grant at once, even if that cannot be recorded.
func (g *Grants) Revoke(id string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	at := slices.IndexFunc(g.grants, func(grant keptGrant) bool { return grant.ID == id })
	if at < 0 {
		return api.NotFound("there is no grant %q; `albert grants list` shows those in force", id)
	}
	grant := g.grants[at].Grant
	g.grants = slices.Delete(g.grants, at, at+1)
	unrecorded := g.audit.Commit(audit.Entry{Kind: "grant", Conversation: grant.Conversation, Summary: "revoked " + grant.Folder + grant.Destination}, grant)
	return errors.Join(unrecorded, g.delete(id))
}

func (g *Grants) delete(ids ...string) error {
	return g.db.Durably(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM grants WHERE id IN (SELECT value FROM json_each(?))`, store.JSON{Of: ids})
		return err
	})
}

// Expire deletes the grants that have ended, so that no clock brings them back.
func (g *Grants) Expire() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.expire()
}

func (g *Grants) expire() error {
	var ended []string
	g.grants = slices.DeleteFunc(g.grants, func(grant keptGrant) bool {
		over := grant.Clock.Expired(grant.Expires, grantLifetime)
		if over {
			ended = append(ended, grant.ID)
		}
		return over
	})
	if len(ended) == 0 {
		return nil
	}
	return g.delete(ended...)
}

// List gives the grants in force.
func (g *Grants) List() []api.Grant {
	g.mu.Lock()
	defer g.mu.Unlock()
	_ = g.expire() // a row that stays still ends with its hour of uptime
	grants := make([]api.Grant, len(g.grants))
	for i, kept := range g.grants {
		grants[i] = kept.Grant
	}
	return grants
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
			return grant.Conversation == conversation && grant.Destination == destination.Name && covers(grant, call)
		}) {
			granted = append(granted, destination)
		}
	}
	return granted
}
