package orchestrator

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/registry"
	"albert/internal/server"
	"albert/internal/skill"
	"albert/internal/tool"
	skilltool "albert/internal/tool/skill"
)

var errNoSkill = api.NotFound("there is no such skill; `albert skills list` shows them")

func (c *core) skills() skill.Library {
	return skill.Library{Pins: c.pins("skills"), Skills: c.registry.Skills}
}

func skillTools(c *core) (feature, error) {
	library := c.skills()
	var used []string
	for _, s := range library.Skills {
		used = append(used, s.Hash)
	}
	c.sweep(library.Pins, used)
	part := feature{routes: func(s *server.Server, mux *http.ServeMux) {
		showSkills(mux, library)
		changeSkills(s, mux, library)
	}}
	if len(library.Skills) > 0 {
		part.tools = []tool.Tool{skilltool.Tool(library)}
	}
	return part, nil
}

func showSkills(mux *http.ServeMux, library skill.Library) {
	server.List(mux, api.ListSkills, func() ([]api.Skill, error) {
		list := []api.Skill{}
		for _, s := range library.Skills {
			list = append(list, api.Skill{Name: s.Name, Description: s.Description, Hash: s.Hash})
		}
		return list, nil
	})
	server.Handle(mux, api.ShowSkill, func(_ context.Context, ref api.Ref) (api.Skill, error) {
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

func changeSkills(s *server.Server, mux *http.ServeMux, library skill.Library) {
	var shown drafts[registry.Skill]
	replace := func(summary, name string, with ...registry.Skill) error {
		return s.EditRegistry(summary, func(file *registry.File) error {
			file.Skills = append(slices.DeleteFunc(file.Skills, func(old registry.Skill) bool { return old.Name == name }), with...)
			slices.SortFunc(file.Skills, func(a, b registry.Skill) int { return strings.Compare(a.Name, b.Name) })
			return nil
		})
	}
	server.Handle(mux, api.InspectSkill, func(ctx context.Context, folder api.Ref) (api.Skill, error) {
		loaded, err := library.Inspect(ctx, s.Dispatcher.Files.View(), folder.ID)
		if err != nil {
			return api.Skill{}, api.Invalid("%v", err)
		}
		shown.put(loaded.Hash, loaded.Hash, loaded.Entry())
		return loaded.Skill, nil
	})
	server.Act(mux, api.ConfirmSkill, func(ref api.Ref) error {
		entry, err := shown.get(ref.ID)
		if err != nil {
			return err
		}
		return replace("installed the skill "+entry.Name+" as "+entry.Hash, entry.Name, entry)
	})
	server.Act(mux, api.RemoveSkill, func(ref api.Ref) error {
		installed, found := library.Find(ref.ID)
		if !found {
			return errNoSkill
		}
		return replace("removed the skill "+installed.Name, installed.Name)
	})
}
