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

// reseal records an edit of the sealed files, saves and signs them, and restarts.
func (s *Server) reseal(kind, summary string, edit func(*seal.Files) error) error {
	files := s.Sealed.Files
	if err := edit(&files); err != nil {
		return api.Invalid("%v", err)
	}
	if err := setup.Check(s.Sealed.Dir, files); err != nil {
		return api.Invalid("%v", err)
	}
	if err := s.recorded(kind, summary, nil, func() error { return s.Sealed.Replace(files) }); err != nil {
		return err
	}
	s.Restart()
	return nil
}

// configure is reseal for an edit of the config.
func (s *Server) configure(summary string, edit func(*config.Config)) error {
	return s.reseal("config", summary, func(files *seal.Files) (err error) {
		if files.Config, err = config.Update(files.Config, edit); err == nil {
			_, _, err = setup.Parse(*files)
		}
		if fault, ok := errors.AsType[*config.Error](err); ok {
			return errors.New(fault.Message) // the owner has no file before them, so its line says nothing
		}
		return err
	})
}

// editRegistry records an edit of tools.json, saves and signs it, and restarts.
func (s *Server) editRegistry(summary string, edit func(*registry.File) error) error {
	text, err := registry.Update(s.Sealed.Files.Tools, edit)
	if _, known := errors.AsType[*api.Error](err); err != nil && !known {
		err = api.Invalid("%v", err)
	}
	if err != nil {
		return err
	}
	return s.reseal("tool", summary, func(files *seal.Files) error {
		files.Tools = text
		return nil
	})
}
