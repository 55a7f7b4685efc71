package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"albert/internal/layer"
)

// findings is what an index knows at one moment. Nothing changes it afterwards.
type findings struct {
	masks     []Mask
	gits      []string // every .git that stays readable
	histories []string // git's files for repositories that track a masked file
	warnings  []string
}

func (x *index) current() findings {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.refresh()
	return x.known()
}

// warnings are not worth reading every folder again.
func (x *index) warnings() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.scans == 0 || x.watcher != nil {
		x.refresh()
	}
	return x.known().warnings
}

const noWatches = "Your folders outnumber the inotify watches that are left, so Albert reads them all again for each command. " +
	"To speed that up, raise fs.inotify.max_user_watches with sysctl, or declare fewer folders."

// known needs mu.
func (x *index) known() findings {
	var f findings
	if !x.starved.IsZero() {
		f.warnings = append(f.warnings, noWatches)
	}
	for name, kind := range x.found {
		switch kind {
		case maskedFile, alias, special:
			f.masks = append(f.masks, Mask{Path: name})
		case maskedDir, unlistable:
			f.masks = append(f.masks, Mask{Path: name, Dir: true})
		case maskedLink:
			f.noteLink(x.layers, name)
		case gitEntry:
			f.noteGit(x, name)
		}
	}
	slices.Sort(f.warnings)
	return f
}

func (f *findings) noteLink(layers layer.Map, name string) {
	target, err := filepath.EvalSymlinks(name)
	if err == nil && layers.Of(target).Layer > layer.System && !layers.Masks(target) {
		f.warnings = append(f.warnings, fmt.Sprintf(
			"%q is a link to %q, which the agent can read. If it holds secrets, add it to the hidden patterns in config.toml.", name, target))
	}
}

func (f *findings) noteGit(x *index, name string) {
	repo := repositoryOf(name)
	file, err := x.git.tracked(repo).firstMasked(x, repo.top)
	switch {
	case err != nil:
		f.warnings = append(f.warnings, fmt.Sprintf(
			"%q is hidden from the agent, because Albert cannot tell what it tracks (%v). Run `git status` there to see what is wrong.", name, err))
	case file != "":
		f.warnings = append(f.warnings, fmt.Sprintf(
			"%q is hidden from the agent, because git tracks %q, which the agent may not read. "+
				"To let the agent use git, untrack that file with `git rm --cached`; old commits will still hold it.", name, file))
	default:
		f.gits = append(f.gits, name)
		return
	}
	for _, history := range slices.Compact([]string{name, repo.dir, repo.common}) {
		// A .git file can point anywhere, and must not hide the work itself.
		if info, err := os.Lstat(history); err == nil && x.layers.Of(history).Layer > layer.System && !layer.Within(repo.top, history) {
			f.histories = append(f.histories, history)
			f.masks = append(f.masks, Mask{Path: history, Dir: info.IsDir()})
		}
	}
}

func (f findings) hidesHistory(name string) bool { return layer.WithinAny(name, f.histories) }

func (f findings) and(more findings) findings {
	return findings{
		masks: slices.Concat(f.masks, more.masks), gits: slices.Concat(f.gits, more.gits),
		histories: slices.Concat(f.histories, more.histories),
	}
}
