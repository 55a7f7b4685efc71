package change

import (
	"cmp"
	"slices"

	"albert/internal/layer"
)

// step is one reversible act on one path. Every set comes down to steps: add
// or remove one entry (a folder only when empty), replace a file or link, set
// a mode, or move an entry.
type step struct {
	Path string
	// From is set for a move, whose Before and After both describe what moves.
	From          string
	Before, After state
	// Was pairs an add or replace with the removal of the same content from
	// that path, which is how a shell's mv arrives. The removal has Paired.
	Was    string
	Paired bool
	// Made marks content that the conversation created, not the owner.
	Made bool
	// Spare marks a step that costs the owner nothing of their own: it adds an
	// entry, or touches what the conversation made or git ignores.
	Spare bool
	// Unkept marks old content of which no copy was saved.
	Unkept bool
	// Offset is where the step's saved content starts in its pack.
	Offset int64

	before, after source
	// origin is where Before lies on disk now, and carried is all that a move takes along.
	origin  string
	carried []*carried
}

// carried is an entry that moves, under its old and its new name.
type carried struct {
	from, to layer.Path
	origin   string
	identity
}

// displace notes where the content of n, the entry that the step acts on, is found.
func (s *step) displace(n *node) {
	if n.origin == s.Path {
		n.origin = s.Path // one copy of the text in place of two
	}
	s.before, s.origin = n.content(), n.origin
}

func (s *step) moves() bool { return s.From != "" }

func (s *step) setsMode() bool {
	return !s.moves() && s.Before.Kind == s.After.Kind &&
		(s.After.Kind == folder || s.After.Kind == regular && s.Before.Hash == s.After.Hash)
}

// brings reports whether the step puts a new entry at its path.
func (s *step) brings() bool { return !s.moves() && !s.setsMode() && s.After.exists() }

// displaces reports whether the step does away with the entry at its path.
func (s *step) displaces() bool { return !s.moves() && !s.setsMode() && s.Before.exists() }

// overwrites reports whether undo needs a copy of the old content.
func (s *step) overwrites() bool { return s.displaces() && s.Before.Kind == regular }

// fills reports whether the step needs new content.
func (s *step) fills() bool { return s.brings() && s.After.Kind == regular }

func (s *step) inverse() step {
	if !s.moves() {
		return step{Path: s.Path, Before: s.After, After: s.Before}
	}
	moved := s.After
	if moved.Kind == folder {
		moved.Hash = "" // what the owner has put in the folder goes back with it
	}
	return step{Path: s.From, From: s.Path, Before: moved, After: moved}
}

// File is one line of a change, as the owner sees it.
type File struct {
	// From is set when Kind is Moved.
	Path, From, Kind string
}

// The kinds of File.
const (
	Added   = "added"
	Changed = "changed"
	Deleted = "deleted"
	Moved   = "moved"
	// NotRestored is a file that an undo had to leave as it was.
	NotRestored = "not restored"
)

func (s *step) file() File {
	switch {
	case s.moves() || s.Was != "":
		return File{Path: s.Path, From: cmp.Or(s.From, s.Was), Kind: Moved}
	case !s.Before.exists():
		return File{Path: s.Path, Kind: Added}
	case !s.After.exists():
		return File{Path: s.Path, Kind: Deleted}
	default:
		return File{Path: s.Path, Kind: Changed}
	}
}

// summarise gives the net effect of steps, one line for each path. A folder
// has a line only when nothing inside it has one.
func summarise(steps []*step) []File {
	implied := map[string]bool{}
	for _, s := range steps {
		markAncestors(implied, s.Path)
		markAncestors(implied, s.From)
	}
	files, lineOf := slices.Grow([]File(nil), len(steps)), make(map[string]int, len(steps))
	for _, s := range steps {
		if s.Paired || implied[s.Path] && !s.moves() && !s.setsMode() && !s.Before.leaf() && !s.After.leaf() {
			continue
		}
		file := s.file()
		line, seen := lineOf[s.Path]
		switch {
		case file.Kind == Moved:
			delete(lineOf, file.From)
			delete(lineOf, file.Path)
			files = append(files, file)
		case !seen || files[line].Kind == "":
			lineOf[s.Path] = len(files)
			files = append(files, file)
		default:
			files[line].Kind = netKind(files[line].Kind, file.Kind)
		}
	}
	return slices.DeleteFunc(files, func(f File) bool { return f.Kind == "" })
}

func netKind(first, then string) string {
	switch {
	case first == Added && then == Deleted:
		return ""
	case first == Added:
		return Added
	case then == Deleted:
		return Deleted
	default:
		return Changed
	}
}

func markAncestors(marks map[string]bool, path string) {
	for dir := parent(path); dir != "" && !marks[dir]; dir = parent(dir) {
		marks[dir] = true
	}
}
