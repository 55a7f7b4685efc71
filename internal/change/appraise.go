package change

import (
	"io"
	"path/filepath"

	"albert/internal/workspace"
)

// marks are what a set did that could make the owner's files look ignored.
type marks struct {
	// Placed lists where it moved the owner's files.
	Placed []string
	// Rules holds each .gitignore that it altered, as the owner had it.
	Rules map[string]string
}

// past is what the kept records say about the files.
type past struct {
	// conversation is the key of the one whose records count, or "" for all.
	conversation string
	// made gives the hash of each file that the agent created, by inode. That
	// follows a file through moves, and ends when anyone edits it.
	made   map[uint64]string
	placed map[string]bool
	rules  map[string]string
}

// recall reads the records of one conversation, or with no key of all. The
// answer is kept in known, and Apply adds to it.
func (j *Journal) recall(known *past, key string) *past {
	if known.made != nil && known.conversation == key {
		return known
	}
	*known = past{conversation: key, made: map[uint64]string{}, placed: map[string]bool{}, rules: map[string]string{}}
	for _, l := range j.records {
		if l.kind == undone || key != "" && l.conversation != key {
			continue
		}
		// The files of a damaged record count as the owner's, so deleting them asks.
		if r, err := readRecord(j.path(l.name())); err == nil {
			known.add(r)
		}
	}
	return known
}

func (p *past) add(r *record) {
	if p.made == nil || p.conversation != "" && p.conversation != keyOf(r.Conversation) {
		return
	}
	for _, s := range r.Steps {
		if s.Made {
			p.made[s.After.Inode] = s.After.Hash
		}
	}
	for _, path := range r.Marks.Placed {
		p.placed[path] = true
	}
	for file, text := range r.Marks.Rules {
		if _, earlier := p.rules[file]; !earlier {
			p.rules[file] = text
		}
	}
}

// holds reports whether the entry at path is as the agent created it.
func (p *past) holds(path string, entry identity) bool {
	hash, known := p.made[entry.inode]
	if known && entry.hash == "" && entry.kind == regular {
		found, err := fileSource(path).read(io.Discard, entry.size)
		return err == nil && found == hash
	}
	return known && entry.hash == hash
}

// appraiser tells the owner's content from what is spare, for one set.
type appraiser struct {
	journal      *Journal
	view         *workspace.View
	conversation string
	ignores      workspace.Ignores
	// ownersIgnores goes by the rules as the owner had them.
	ownersIgnores *workspace.Ignores
	marks         marks
}

func (a *appraiser) everyPast() *past { return a.journal.recall(&a.journal.everyPast, "") }

func (a *appraiser) appraise(s *step) {
	switch {
	case s.moves():
		a.appraiseMove(s)
		return
	case s.Before.leaf():
		made := a.made(s.origin, s.Before.identity())
		s.Made, s.Spare = made && s.brings(), made || a.ignored(s.origin, s.Before.identity())
	default:
		s.Made, s.Spare = s.brings(), !s.setsMode() || a.ignored(s.origin, s.Before.identity())
	}
	a.keepRules(s.Path, s.Path)
}

func (a *appraiser) appraiseMove(s *step) {
	s.Spare = true
	for _, c := range s.carried {
		from, to := c.from.Name, c.to.Name
		if c.kind.leaf() && !a.made(c.origin, c.identity) && !a.ignored(c.origin, c.identity) {
			s.Spare = false
			a.marks.Placed = append(a.marks.Placed, to)
		}
		if from == s.From {
			a.keepRules(from, from)
			a.keepRules(to, to)
		} else {
			a.keepRules(to, c.origin)
		}
	}
}

// keepRules notes, if path is a .gitignore, that the owner's rules for it are
// those of source.
func (a *appraiser) keepRules(path, source string) {
	// Git never reads the rules in a folder that it ignores.
	if _, noted := a.marks.Rules[path]; noted || filepath.Base(path) != ".gitignore" || a.ownerIgnores(parent(path), true) {
		return
	}
	text, altered := a.everyPast().rules[source]
	if !altered {
		text = workspace.IgnoreText(source)
	}
	if a.marks.Rules == nil {
		a.marks.Rules = map[string]string{}
	}
	a.marks.Rules[path] = text
}

// made reports whether this conversation created an entry. One with no inode
// is brought by an earlier step of this set.
func (a *appraiser) made(path string, entry identity) bool {
	return entry.inode == 0 || a.journal.recall(&a.journal.latestPast, keyOf(a.conversation)).holds(path, entry)
}

// ignored reports whether git ignores an entry, and not by the agent's doing
// unless the agent made it too.
func (a *appraiser) ignored(path string, entry identity) bool {
	dir := entry.kind == folder
	return a.ignores.Has(path, dir) && (a.ownerIgnores(path, dir) && !a.everyPast().placed[path] || a.everyPast().holds(path, entry))
}

func (a *appraiser) ownerIgnores(path string, dir bool) bool {
	if a.ownersIgnores == nil {
		a.ownersIgnores = new(a.view.Ignores(a.everyPast().rules))
	}
	return a.ownersIgnores.Has(path, dir)
}
