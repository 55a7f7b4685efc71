package orchestrator

import (
	"net/http"

	"albert/internal/server"
	"albert/internal/skill"
	"albert/internal/tool"
	skilltool "albert/internal/tool/skill"
)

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
	part := feature{routes: func(s *server.Server, mux *http.ServeMux) { s.ServeSkills(mux, library) }}
	if len(library.Skills) > 0 {
		part.tools = []tool.Tool{skilltool.Tool(library)}
	}
	return part, nil
}
