package change

import (
	"fmt"
	"slices"
	"strings"

	"albert/internal/home"
)

// namesInNote is how many names a sentence spells out.
const namesInNote = 3

const (
	noteSecret = "Not created, because such names are for secrets, which the agent never makes or reads; " +
		"the owner can run the command or write the file"
	noteRepository = "The new repository is only plain files until then, and git does not work in it"
)

func (p *planner) note(text, path string) {
	if !p.plan.blind {
		p.notes[text] = append(p.notes[text], path)
	}
}

func (p *planner) explain() {
	for text, paths := range p.notes {
		p.plan.Notes = append(p.plan.Notes, text+": "+listed(paths)+".")
	}
	slices.Sort(p.plan.Notes)
	if len(p.plan.proposed) == 0 {
		return
	}
	p.plan.why, p.plan.proposalID = strings.Join(p.reasons, "; "), home.NewID()
	verb := "apply"
	if p.plan.readOnly {
		verb = "show"
	}
	note := fmt.Sprintf("Not changed, but proposed to the owner, because %s: %s. It waits for `albert proposals %s %s`.",
		p.plan.why, listed(p.proposedNames()), verb, p.plan.proposalID)
	if !p.plan.blind && slices.ContainsFunc(p.plan.proposed, startsRepository) {
		note += " " + noteRepository + "."
	}
	p.plan.Notes = append(p.plan.Notes, note)
}

func startsRepository(s *step) bool {
	return strings.HasSuffix(s.Path, "/.git") && !s.moves() && !s.Before.exists()
}

// proposedNames lets a .git stand for all that is in it.
func (p *planner) proposedNames() (names []string) {
	if p.plan.blind {
		for _, c := range p.offered {
			names = append(names, c.Path)
		}
		return names
	}
	for _, file := range summarise(p.plan.proposed) {
		if tree, _, inside := strings.Cut(file.Path, "/.git/"); inside {
			file.Path = tree + "/.git"
		}
		names = append(names, file.Path)
	}
	return slices.Compact(names)
}

func listed(names []string) string {
	text := fmt.Sprintf("%q", names[:min(len(names), namesInNote)])
	if more := len(names) - namesInNote; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
