package change

import (
	"path/filepath"
	"slices"

	"albert/internal/layer"
	"albert/internal/workspace"
)

// sortLosses tells the owner's content from the spare, and fills in the plan's
// Writes and Deletes.
func (j *Journal) sortLosses(view *workspace.View, plan *Plan) {
	a := &appraiser{journal: j, view: view, conversation: plan.origin.Conversation, ignores: view.Ignores(nil)}
	for _, s := range plan.steps {
		a.appraise(s)
	}
	for arrival, removal := range pairMoves(plan.steps) {
		arrival.Made = arrival.Made && a.made(removal.origin, removal.Before.identity())
		if !removal.Spare {
			arrival.Spare = false
			a.marks.Placed = append(a.marks.Placed, arrival.Path)
		}
	}
	plan.marks = a.marks
	plan.listPaths(view)
}

func (p *Plan) listPaths(view *workspace.View) {
	deletes, paths := 0, len(p.steps)
	for _, s := range p.steps {
		if paths += 2 * len(s.carried); s.loses() {
			deletes++
		}
	}
	p.Deletes, p.Writes = slices.Grow(p.Deletes, deletes), slices.Grow(p.Writes, paths-deletes)
	seen := make(map[string]struct{}, paths)
	list := func(paths *[]layer.Path, path layer.Path) {
		if _, listed := seen[path.Name]; !listed {
			seen[path.Name], *paths = struct{}{}, append(*paths, path)
		}
	}
	for _, s := range p.steps {
		if s.loses() {
			list(&p.Deletes, view.Of(s.Path))
		}
	}
	for _, s := range p.steps {
		for _, c := range s.carried {
			list(&p.Writes, c.from)
			list(&p.Writes, c.to)
		}
		if s.carried = nil; !s.loses() {
			list(&p.Writes, view.Of(s.Path))
		}
	}
}

func (s *step) loses() bool { return s.removesLeaf() && !s.Paired && !s.Spare }

func (s *step) removesLeaf() bool { return s.Before.leaf() && !s.After.exists() }

// pairMoves matches each new file with at most one removed file of the same
// content, preferring one of the same name.
func pairMoves(steps []*step) map[*step]*step {
	if !slices.ContainsFunc(steps, (*step).brings) {
		return nil
	}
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
			if left := removals[k]; len(left) > 0 && s.brings() && s.Was == "" {
				s.Was, left[0].Paired = left[0].Path, true
				pairs[s], removals[k] = left[0], left[1:]
			}
		}
	}
	return pairs
}
