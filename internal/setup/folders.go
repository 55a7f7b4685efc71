package setup

import (
	"slices"

	"albert/internal/config"
	"albert/internal/home"
)

// MissingFolders lists the declared folders that are gone, each of which stops the start.
func MissingFolders(c config.Config) []string {
	return slices.DeleteFunc(slices.Concat(c.Workspaces, c.References), func(path string) bool { return home.IsFolder(home.Expand(path)) })
}

// WithoutMissing leaves the MissingFolders out of a list.
func (s *Sealed) WithoutMissing(folders []string) []string {
	missing := MissingFolders(s.Config)
	return slices.DeleteFunc(slices.Clone(folders), func(path string) bool { return slices.Contains(missing, path) })
}

// ReplaceFolders is Replace for the two lists of folders. It lets a folder that
// was missing before stay so, since a repair can take more than one step.
func (s *Sealed) ReplaceFolders(workspaces, references []string) (err error) {
	checked := s.Config
	checked.Workspaces, checked.References = s.WithoutMissing(workspaces), s.WithoutMissing(references)
	if _, err := layers(s.Dir, checked); err != nil {
		return err
	}
	files := s.Files
	files.Config, err = config.Update(files.Config, func(c *config.Config) { c.Workspaces, c.References = workspaces, references })
	if err != nil {
		return err
	}
	return s.commit(files)
}
