package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"albert/internal/crypt"
	"albert/internal/home"
	"albert/internal/seal"
	"albert/internal/secret"
	"albert/internal/visible"
)

const (
	noteSuffix  = ".note"
	maxNoteDiff = 1 << 20
)

// Note is an event that waits for the next start to enter it in the audit log.
// Only an orchestrator may open the log or migrate the database, and one that
// is not sealed must do neither.
type Note struct {
	Time    time.Time `json:"time"`
	Summary string    `json:"summary"`
	Diff    string    `json:"diff,omitempty"`
	// Refusal marks a failed check of the seal.
	Refusal bool `json:"refusal,omitempty"`
	// Files is the digest of what was refused or accepted.
	Files string `json:"files,omitempty"`
	// Reviewed marks the refusal of files that the owner has since seen and sealed.
	Reviewed bool `json:"reviewed,omitempty"`

	path string
}

// Announce puts on disk what a command is about to do without the orchestrator.
func (s *Sealed) Announce(summary string) error {
	return s.leave(home.NewID(), Note{Summary: summary})
}

// Accept announces the changes that the owner has reviewed, and signs them.
func Accept(dir string, secrets *secret.Store, files seal.Files, reviewed *seal.Mismatch) error {
	s := &Sealed{Dir: dir, Secrets: secrets}
	note := Note{Summary: "the owner ran `albert seal`: " + reviewed.Summary(), Diff: reviewed.Diff, Files: files.Digest()}
	if err := s.leave(home.NewID(), note); err != nil {
		return err
	}
	return seal.Sign(s.Dir, SealKey(s.Secrets), files)
}

// noteRefusal keeps a failed check, once for each state of the files. A note that
// cannot be written leaves the refusal as it is.
func (s *Sealed) noteRefusal(files seal.Files) {
	mismatch, failed := errors.AsType[*seal.Mismatch](seal.Check(s.Dir, SealKey(s.Secrets), files))
	// A running Albert finds another binary in the seal after every upgrade that the owner accepted.
	if upgraded := s.Files.Binary != "" && failed && len(mismatch.Changed) == 0; failed && !upgraded {
		_ = s.leave(files.Digest(), Note{Summary: mismatch.Summary(), Diff: mismatch.Diff, Refusal: true, Files: files.Digest()})
	}
}

func readOrNote(dir string) (seal.Files, error) {
	files, err := Read(dir)
	if err != nil && !errors.Is(err, ErrNotSetUp) {
		noteUnreadable(dir)
	}
	return files, err
}

// noteUnreadable leaves an empty note, which takes no key.
func noteUnreadable(dir string) { _ = writeNote(dir, "unreadable", nil) }

func (s *Sealed) leave(name string, note Note) error {
	note.Time, note.Diff = time.Now(), visible.Clip(s.Secrets.Scrub(note.Diff), maxNoteDiff)
	text, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return writeNote(s.Dir, name, s.noteBox().Seal(text))
}

func (s *Sealed) noteBox() crypt.Box { return crypt.NewBox(s.Secrets.Key("notes")) }

func writeNote(dir, name string, content []byte) error {
	folder := filepath.Join(dir, home.Notes)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return home.WriteError(folder, err)
	}
	return cmp.Or(writeNew(filepath.Join(folder, name+noteSuffix), content), home.SyncDir(dir))
}

// TakeNotes gives each note to record, oldest first, and then deletes it.
func (s *Sealed) TakeNotes(record func(Note) error) error {
	folder := filepath.Join(s.Dir, home.Notes)
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var notes []Note
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(entry.Name()) == noteSuffix {
			notes = append(notes, s.readNote(filepath.Join(folder, entry.Name()), info.ModTime()))
		}
	}
	slices.SortFunc(notes, func(a, b Note) int { return a.Time.Compare(b.Time) })
	for i, note := range notes {
		note.Reviewed = note.Refusal && slices.ContainsFunc(notes[i:], note.acceptedBy)
		if err := record(note); err != nil {
			return err
		}
		if err := os.Remove(note.path); err != nil {
			return err
		}
	}
	return nil
}

func (n Note) acceptedBy(later Note) bool {
	return !later.Refusal && later.Files != "" && later.Files == n.Files
}

// readNote believes no word of a note that the key does not open.
func (s *Sealed) readNote(path string, written time.Time) Note {
	note := Note{path: path}
	encrypted, _ := os.ReadFile(path)
	if text, err := s.noteBox().Open(encrypted); err != nil || json.Unmarshal(text, &note) != nil {
		return Note{Time: written, Summary: "a sealed file was changed, was missing or had a mistake in it, and there is no authentic record of which", Refusal: true, path: path}
	}
	return note
}
