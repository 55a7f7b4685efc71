package change

import (
	"path/filepath"
	"strings"

	"albert/internal/layer"
)

// Why a change waits for the owner.
const (
	whyAsked      = "it was offered for review"
	whyOutside    = "it is outside the workspace or in a read-only folder"
	whyUnprompted = "other programs run or obey such a file without asking"
	whyRepository = "it is part of a git repository's own data, and commits stay the owner's"
	whyLink       = "it is a link that leads out of the workspace or to a protected file"
	whyHidden     = "it is a hidden file, so it can be read here and never applied"
)

// held says why a change to path must be a proposal, or "" if it may land.
func (p *planner) held(path string) string { return p.heldAt(p.view.Of(path)) }

func (p *planner) heldAt(at layer.Path) string {
	path, place := at.Name, at.Layer
	switch {
	case layer.InGit(path) || place != layer.Undeclared && p.inBareRepository(path):
		return whyRepository
	case layer.RunsUnprompted(path) || p.hooks.Cover(path):
		return whyUnprompted
	case place != layer.Workspace:
		return whyOutside
	default:
		return ""
	}
}

// packageSettings reports whether a change adds a file that runs unprompted to an
// installed package. As a proposal, it would give the owner something to review at each install.
func (p *planner) packageSettings(c Change) bool {
	project, _, installed := strings.Cut(c.Path, "/node_modules/")
	if !installed || c.Op != Write && c.Op != Mkdir || p.held(project) != "" || p.hooks.Cover(c.Path) {
		return false
	}
	n, err := p.tree.find(c.Path)
	return err == nil && !n.exists()
}

// inBareRepository reports whether path lies in a folder that git would take
// for a repository once path exists. Git obeys the config and hooks of such a
// folder whatever its name.
func (p *planner) inBareRepository(path string) bool {
	dir := p.tree.root
	for next := range strings.SplitSeq(path[1:], "/") {
		has := func(name string) bool { return strings.EqualFold(next, name) || dir.holds(name) }
		if has("HEAD") && (has("commondir") || has("objects") && has("refs")) {
			return true
		}
		var err error
		if dir, err = dir.child(next); err != nil {
			return false // planning the change meets the same error
		}
	}
	return false
}

// leadsAstray reports whether a program that follows the link could reach more
// than the workspace's plain files and the system's programs.
func (p *planner) leadsAstray(path, target string) bool {
	// After another link, ".." leads somewhere that the text does not show.
	descended := false
	for name := range strings.SplitSeq(target, "/") {
		if name == ".." && descended {
			return true
		}
		descended = descended || name != ".." && name != "." && name != ""
	}
	named := destination(path, target)
	reached, err := p.view.Resolve(named)
	return err != nil || reached.Layer != layer.Workspace && reached.Layer != layer.System ||
		p.view.Masked(reached.Name) || layer.RunsUnprompted(named) || layer.RunsUnprompted(reached.Name) || p.hooks.Cover(reached.Name)
}

func destination(path, target string) string {
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(parent(path), target)
}

func (p *planner) hidden(path string) bool { return p.view.Of(path).Layer == layer.Hidden }

// declared reports whether path is itself a folder that the owner declared.
func (p *planner) declared(path string) bool { return p.view.Of(path).Root == path }

// readable reports whether the agent may learn what path holds. For other
// paths even "nothing changed" would confirm a guess at the content.
func (p *planner) readable(path string) bool {
	return p.view.Of(path).Layer > layer.Undeclared && !p.view.Masked(path)
}

// newSecret reports whether a hidden path would be a new entry in a workspace,
// such as a copy of .env.example or a package's test key.
func (p *planner) newSecret(path string) bool {
	for parent(path) != "" && p.hidden(parent(path)) {
		path = parent(path)
	}
	if parent(path) == "" || p.view.Of(parent(path)).Layer != layer.Workspace {
		return false
	}
	n, err := p.tree.find(path)
	return err == nil && !n.exists()
}
