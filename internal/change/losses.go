package change

import (
	"path/filepath"

	"albert/internal/workspace"
)

// identity follows a file through moves, and ends when anyone edits it.
type identity struct {
	inode uint64
	hash  string
}

// sortLosses fills in the plan's Writes and Deletes.
func (j *Journal) sortLosses(view *workspace.View, plan *Plan) {
	made := j.madeBy(plan.origin.Conversation)
	// An entry with no inode is one that an earlier step of this set brings.
	disposable := func(s state) bool { return s.Inode == 0 || made[identity{s.Inode, s.Hash}] }
	for _, s := range plan.steps {
		s.Made = s.brings() && disposable(s.Before)
	}
	for arrival, removal := range pairMoves(plan.steps) {
		arrival.Made = disposable(removal.Before)
	}
	listed := map[string]bool{"": true}
	for _, s := range plan.steps {
		if s.removesLeaf() && !s.Paired && !disposable(s.Before) && !view.Ignored(s.Path, false) {
			listed[s.Path] = true
			plan.Deletes = append(plan.Deletes, view.Of(s.Path))
		}
	}
	for _, s := range plan.steps {
		for _, path := range []string{s.From, s.Path} {
			if !listed[path] {
				listed[path] = true
				plan.Writes = append(plan.Writes, view.Of(path))
			}
		}
	}
}

func (s *step) removesLeaf() bool { return s.Before.leaf() && !s.After.exists() }

// pairMoves matches each new file with at most one removed file of the same
// content, preferring one of the same name.
func pairMoves(steps []*step) map[*step]*step {
	pairs := map[*step]*step{}
	byName := func(hash, path string) [2]string { return [2]string{hash, filepath.Base(path)} }
	byContent := func(hash, _ string) [2]string { return [2]string{hash} }
	for _, key := range []func(hash, path string) [2]string{byName, byContent} {
		removals := map[[2]string][]*step{}
		for _, s := range steps {
			if s.removesLeaf() && !s.Paired && s.Before.Hash != "" {
				k := key(s.Before.Hash, s.Path)
				removals[k] = append(removals[k], s)
			}
		}
		for _, s := range steps {
			k := key(s.After.Hash, s.Path)
			if waiting := removals[k]; len(waiting) > 0 && s.brings() && s.Was == "" {
				s.Was, waiting[0].Paired = waiting[0].Path, true
				pairs[s], removals[k] = waiting[0], waiting[1:]
			}
		}
	}
	return pairs
}

// madeBy returns the files that a conversation created. The answer for the
// latest conversation is kept, and Apply adds to it.
func (j *Journal) madeBy(conversation string) map[identity]bool {
	key := keyOf(conversation)
	if j.made.conversation == key {
		return j.made.files
	}
	made := madeFiles{conversation: key, files: map[identity]bool{}}
	for _, l := range j.records {
		if l.conversation != key || l.undone {
			continue
		}
		r, err := readRecord(j.path(l.name()))
		if err != nil {
			continue // its files count as the owner's, so deleting them asks
		}
		made.add(r)
	}
	j.made = made
	return made.files
}

type madeFiles struct {
	conversation string
	files        map[identity]bool
}

func (m madeFiles) add(r *record) {
	if m.conversation != keyOf(r.Conversation) {
		return
	}
	for _, s := range r.Steps {
		if s.Made {
			m.files[identity{s.After.Inode, s.After.Hash}] = true
		}
	}
}
