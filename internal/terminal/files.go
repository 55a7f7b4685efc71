package terminal

import (
	"cmp"

	"albert/api"
	"albert/internal/wording"
)

// fileLines lists changed files, or their groups if there are many. verb words each kind of change.
func fileLines(change api.Change, verb func(*api.FileGroup), limit int) []line {
	groups, more := change.Groups, 0
	if len(groups) == 0 {
		for _, file := range change.Files {
			groups = append(groups, api.FileGroup{Path: file.Path, From: file.From, Kind: file.Kind, Count: 1})
		}
		more = change.Changed - len(groups)
	}
	var lines []line
	for _, group := range groups {
		verb(&group)
		subject := group.Path
		if group.Count > 1 {
			subject = wording.Plural(group.Count, "file") + preposition(group.Kind) + subject
		} else if group.From != "" {
			subject = group.From + " → " + subject
		}
		lines = append(lines, remark(dim.of(group.Kind+" "), subject, limit)...)
	}
	if more > 0 {
		lines = append(lines, line{dim.of("and " + wording.Count(more) + " more")})
	}
	return lines
}

// preposition leads to a group's folder, which for a move is where the files went.
func preposition(kind string) string {
	switch kind {
	case "moved":
		return " into "
	case "moved back":
		return " from "
	}
	return " in "
}

func asDone(*api.FileGroup) {}

// asUndone turns a change into what undoing it did.
func asUndone(group *api.FileGroup) {
	opposites := map[string]string{"added": "removed", "deleted": "restored", "changed": "reverted", "moved": "moved back"}
	group.Kind = cmp.Or(opposites[group.Kind], group.Kind) // "not restored" stays
	if group.From != "" {
		group.From, group.Path = group.Path, group.From
	}
}

// Changed prints what a change did.
func (s *Screen) Changed(change api.Change) { s.files(change, asDone) }

// Undone prints what undoing a change did.
func (s *Screen) Undone(change api.Change) { s.files(change, asUndone) }

func (s *Screen) files(change api.Change, verb func(*api.FileGroup)) {
	s.print(behind(blank(2), blank(2), fileLines(change, verb, s.width()-2))...)
}
