package skill

import (
	"fmt"
	"strings"
	"testing"

	"albert/internal/gate"
	"albert/internal/registry"
	"albert/internal/skill"
	"albert/internal/tool"
)

func TestAnyNumberOfSkillsFitsAndCanBeFound(t *testing.T) {
	for _, count := range []int{0, 10, 100, registry.MaxSkills} {
		var library skill.Library
		for i := range count {
			library.Skills = append(library.Skills, registry.Skill{Name: fmt.Sprint("skill-", i), Description: strings.Repeat("a usual word ", 70)})
		}
		library.Skills = append(library.Skills, registry.Skill{Name: "last", Description: "Books ferries"})
		if size := len(index(library.Skills)); size > listedBytes+20 {
			t.Errorf("%d skills take %d bytes", count, size)
		}
		if text, err := use(library, "a ferries"); err != nil || !strings.Contains(text, "match:\nlast: Books ferries") {
			t.Errorf("among %d skills the search gave %.200q, %v", count, text, err)
		}
	}
}

func TestASkillIsUntrusted(t *testing.T) {
	action, err := Tool(skill.Library{}).Describe(tool.Scope{}, []byte(`{"name":"notes"}`))
	if err != nil || !action.Effects.Labels.Has(gate.Untrusted) || len(action.Granted) > 0 {
		t.Errorf("use_skill is described as %+v, %v", action, err)
	}
}
