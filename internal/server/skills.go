package server

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/registry"
	"albert/internal/skill"
)

var errNoSkill = api.NotFound("there is no such skill; `albert skills list` shows them")

// ServeSkills adds the routes that show, install and remove skills.
func (s *Server) ServeSkills(mux *http.ServeMux, library skill.Library) {
	showSkills(mux, library)
	s.changeSkills(mux, library)
}

func showSkills(mux *http.ServeMux, library skill.Library) {
	List(mux, api.ListSkills, func() ([]api.Skill, error) {
		list := []api.Skill{}
		for _, s := range library.Skills {
			list = append(list, api.Skill{Name: s.Name, Description: s.Description, Hash: s.Hash})
		}
		return list, nil
	})
	Handle(mux, api.ShowSkill, func(_ context.Context, ref api.Ref) (api.Skill, error) {
		installed, found := library.Find(ref.ID)
		if !found {
			return api.Skill{}, errNoSkill
		}
		loaded, err := library.Load(installed)
		if err != nil {
			return api.Skill{}, api.Conflict("%v", err)
		}
		return loaded.Skill, nil
	})
}

func (s *Server) changeSkills(mux *http.ServeMux, library skill.Library) {
	var shown drafts[registry.Skill]
	replace := func(summary, name string, with ...registry.Skill) error {
		return s.editRegistry(summary, func(file *registry.File) error {
			file.Skills = append(slices.DeleteFunc(file.Skills, func(old registry.Skill) bool { return old.Name == name }), with...)
			slices.SortFunc(file.Skills, func(a, b registry.Skill) int { return strings.Compare(a.Name, b.Name) })
			return nil
		})
	}
	Handle(mux, api.InspectSkill, func(ctx context.Context, folder api.Ref) (api.Skill, error) {
		loaded, err := library.Inspect(ctx, s.Dispatcher.Files.View(), folder.ID)
		if err != nil {
			return api.Skill{}, api.Invalid("%v", err)
		}
		shown.put(loaded.Hash, loaded.Hash, loaded.Entry())
		return loaded.Skill, nil
	})
	Act(mux, api.ConfirmSkill, func(ref api.Ref) error {
		entry, err := shown.get(ref.ID)
		if err != nil {
			return err
		}
		return replace("installed the skill "+entry.Name+" as "+entry.Hash, entry.Name, entry)
	})
	Act(mux, api.RemoveSkill, func(ref api.Ref) error {
		installed, found := library.Find(ref.ID)
		if !found {
			return errNoSkill
		}
		return replace("removed the skill "+installed.Name, installed.Name)
	})
}
