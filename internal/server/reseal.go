package server

import (
	"errors"

	"albert/api"
	"albert/internal/config"
	"albert/internal/registry"
	"albert/internal/seal"
	"albert/internal/setup"
)

// restart leaves the running rules in force if the next start would fail. Only
// a new binary is reason to stop regardless.
func (s *Server) restart(api.None) error {
	next, err := s.Sealed.Reload()
	if err == nil {
		_, err = next.Layers()
	}
	var mismatch *seal.Mismatch
	if upgraded := errors.As(err, &mismatch) && mismatch.Binary && len(mismatch.Changed) == 0; err != nil && !upgraded {
		return api.Conflict("%v", err)
	}
	s.Restart()
	return nil
}

// Reseal saves an edit of the sealed files, signs them and restarts.
func (s *Server) Reseal(edit func(*seal.Files) error) error {
	files := s.Sealed.Files
	if err := edit(&files); err != nil {
		return api.Invalid("%v", err)
	}
	if err := setup.Check(s.Sealed.Dir, files); err != nil {
		return api.Invalid("%v", err)
	}
	if err := s.Sealed.Replace(files); err != nil {
		return err
	}
	s.Restart()
	return nil
}

// Configure is Reseal for an edit of the config.
func (s *Server) Configure(edit func(*config.Config)) error {
	return s.Reseal(func(files *seal.Files) (err error) {
		if files.Config, err = config.Update(files.Config, edit); err == nil {
			_, _, err = setup.Parse(*files)
		}
		if fault, ok := errors.AsType[*config.Error](err); ok {
			return errors.New(fault.Message) // the owner has no file before them, so its line says nothing
		}
		return err
	})
}

// EditRegistry is Reseal for an edit of tools.json, which it records under summary.
func (s *Server) EditRegistry(summary string, edit func(*registry.File) error) error {
	text, err := registry.Update(s.Sealed.Files.Tools, edit)
	if _, known := errors.AsType[*api.Error](err); err != nil && !known {
		err = api.Invalid("%v", err)
	}
	if err != nil {
		return err
	}
	if err := s.Reseal(func(files *seal.Files) error {
		files.Tools = text
		return nil
	}); err != nil {
		return err
	}
	return s.record("tool", summary, nil)
}
