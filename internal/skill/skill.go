// Package skill installs and reads SKILL.md folders. It runs nothing in them.
package skill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/home"
	"albert/internal/pin"
	"albert/internal/registry"
	"albert/internal/visible"
	"albert/internal/workspace"
)

// Dir is where commands find skills, each in a folder of its name.
const Dir = "/sandbox/skills"

const (
	mainFile     = "SKILL.md"
	maxFiles     = 5000
	maxBytes     = 100 << 20
	maxMainBytes = 256 << 10
)

// Library is the installed skills.
type Library struct {
	Pins   pin.Store
	Skills []registry.Skill
}

// Loaded is a skill that was read from a copy that fits its hash.
type Loaded struct {
	api.Skill
	// Path is the copy's, and Body is SKILL.md less its front matter.
	Path, Body string
}

// Inspect pins the skill in a folder, and reads that copy.
func (l Library) Inspect(ctx context.Context, files *workspace.View, folder string) (Loaded, error) {
	if strings.EqualFold(filepath.Base(folder), mainFile) {
		folder = filepath.Dir(folder)
	}
	dir, err := filepath.EvalSymlinks(folder)
	switch {
	case !filepath.IsAbs(folder):
		return Loaded{}, errors.New("give the full path of the skill's folder")
	case err != nil:
		return Loaded{}, fmt.Errorf("there is no folder %s; a skill on the web must be downloaded first", folder)
	case !home.IsFolder(dir):
		return Loaded{}, fmt.Errorf("%s is not a folder; if it is an archive, unpack it and name the folder that holds SKILL.md", folder)
	case files.Masked(dir) || files.HoldsHidden(dir):
		return Loaded{}, fmt.Errorf("%s is hidden or holds a hidden place; keep the skill in a folder of its own", dir)
	}
	if _, err := findMain(dir); err != nil {
		return Loaded{}, err
	}
	copied, err := l.Pins.Add(ctx, pin.Source{Path: dir, MaxFiles: maxFiles, MaxBytes: maxBytes, Hidden: files.Masked})
	if err != nil {
		return Loaded{}, err
	}
	loaded, err := l.read(copied.Hash, filepath.Base(dir))
	if err != nil {
		return Loaded{}, fmt.Errorf("the skill in %s: %w", dir, err)
	}
	if len(copied.LeftOut) > 0 {
		loaded.Warnings = append(loaded.Warnings, "Not copied, as hidden or git's: "+visible.Clip(strings.Join(copied.LeftOut, ", "), 300))
	}
	if _, installed := l.Find(loaded.Name); installed {
		loaded.Warnings = append(loaded.Warnings, "It replaces the installed skill of that name.")
	}
	return loaded, nil
}

// Find gives the installed skill of that name.
func (l Library) Find(name string) (registry.Skill, bool) {
	at := slices.IndexFunc(l.Skills, func(s registry.Skill) bool { return strings.EqualFold(s.Name, name) })
	if at < 0 {
		return registry.Skill{}, false
	}
	return l.Skills[at], true
}

// Load checks an installed skill against its hash, and reads it.
func (l Library) Load(s registry.Skill) (Loaded, error) {
	loaded, err := l.read(s.Hash, s.Name)
	if err != nil {
		return loaded, fmt.Errorf("the skill %q cannot be used: %w; the owner must add it again", s.Name, err)
	}
	return loaded, nil
}

// Mounts gives the checked folders of the skills that a command names. Other
// commands pay for no check and no mount.
func (l Library) Mounts(command string) (map[string]string, error) {
	mounts := map[string]string{}
	for _, after := range strings.Split(command, Dir+"/")[1:] {
		name := after[:len(after)-len(strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz0123456789-"))]
		if s, installed := l.Find(name); installed && mounts[Dir+"/"+name] == "" {
			loaded, err := l.Load(s)
			if err != nil {
				return nil, err
			}
			mounts[Dir+"/"+name] = loaded.Path
		}
	}
	return mounts, nil
}

func (l Library) read(hash, folderName string) (s Loaded, err error) {
	if s.Path, err = l.Pins.Open(hash); err != nil {
		return s, err
	}
	if s.Text, err = readMain(s.Path); err != nil {
		return s, err
	}
	fields, body, found := split(s.Text)
	if !found {
		return s, errors.New("SKILL.md must start with its name and description between two lines of ---")
	}
	s.Hash, s.Body = hash, body
	s.Name = strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(cmp.Or(fields["name"], folderName)))
	s.Description = visible.Clip(visible.Line(fields["description"]), registry.MaxSkillDescription)
	if err := s.Entry().Check(); err != nil {
		return s, err
	}
	if fields["allowed-tools"] != "" {
		s.Warnings = append(s.Warnings, "Its allowed-tools is ignored: a skill grants nothing.")
	}
	if visible.Prose(body) != body {
		s.Warnings = append(s.Warnings, "Its text holds control or invisible characters.")
	}
	s.Files, err = listFiles(s.Path)
	return s, err
}

// Entry is the skill as the registry keeps it.
func (s Loaded) Entry() registry.Skill {
	return registry.Skill{Name: s.Name, Description: s.Description, Hash: s.Hash}
}

func findMain(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), mainFile) {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", fmt.Errorf("%s has no SKILL.md; name the folder of one skill", dir)
}

func readMain(dir string) (string, error) {
	name, err := findMain(dir)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	if len(data) > maxMainBytes {
		return "", fmt.Errorf("SKILL.md is over the limit of %d kB; move details into other files", maxMainBytes>>10)
	}
	return home.Text(data)
}

func listFiles(dir string) (files []api.SkillFile, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, api.SkillFile{Name: name, Size: info.Size(), Executable: info.Mode()&0o100 != 0})
		}
		return err
	})
	return files, err
}
