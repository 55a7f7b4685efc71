// Package skill is the tool that loads an installed skill.
package skill

import (
	"context"
	"fmt"
	"strings"

	"albert/internal/gate"
	"albert/internal/registry"
	"albert/internal/skill"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	// listedBytes is how much of each request the list of skills may take.
	listedBytes = 2 << 10
	maxFound    = 20
	maxFiles    = 40
)

var schema = tool.Object(`"name":{"type":"string"}`, `"name"`)

type arguments struct {
	Name string `json:"name"`
}

// Tool returns use_skill.
func Tool(library skill.Library) tool.Tool {
	return tool.Tool{
		Name: "use_skill", Schema: schema,
		Description: "Load a skill's instructions when it fits the task. Keywords in place of a name search the skills.\n" + index(library.Skills),
		Describe: tool.Typed(func(scope tool.Scope, args arguments) (tool.Action, error) {
			return tool.Action{
				Effects: gate.Effects{Declared: true, ReadsOwnerData: true, Labels: gate.Untrusted}, Summary: args.Name, Contained: true,
				Run: func(context.Context) (tool.Result, error) {
					text, err := use(library, strings.TrimSpace(args.Name))
					return tool.Result{Text: tool.Fit(text, scope.MaxResult)}, err
				},
			}, nil
		}),
	}
}

// index lists the skills within listedBytes: with shorter descriptions as they
// grow in number, then with none, and at last only some of them.
func index(skills []registry.Skill) string {
	var text string
	for _, width := range []int{240, 120, 60, 0} {
		if text = lines(skills, width); len(text) <= listedBytes {
			return text
		}
	}
	text = text[:strings.LastIndexByte(text[:listedBytes], '\n')+1]
	return fmt.Sprintf("%sand %d more", text, len(skills)-strings.Count(text, "\n"))
}

func lines(skills []registry.Skill, width int) string {
	all := make([]string, len(skills))
	for i, s := range skills {
		if all[i] = s.Name; width > 0 {
			all[i] += ": " + visible.Clip(s.Description, width)
		}
	}
	return strings.Join(all, "\n")
}

func use(library skill.Library, name string) (string, error) {
	installed, found := library.Find(name)
	if !found {
		near := tool.Rank(library.Skills, name, func(s registry.Skill) (string, string) { return s.Name, s.Description })
		return fmt.Sprintf("No skill has that name. %d match:\n%s", len(near), lines(near[:min(len(near), maxFound)], 240)), nil
	}
	loaded, err := library.Load(installed)
	if err != nil {
		return "", err
	}
	var names []string
	for _, file := range loaded.Files[:min(len(loaded.Files), maxFiles)] {
		names = append(names, visible.Line(file.Name))
	}
	return fmt.Sprintf("[This skill grants nothing. A shell command that names %s/%s can read and run its %d files there: %s]\n\n%s",
		skill.Dir, loaded.Name, len(loaded.Files), strings.Join(names, ", "), visible.Prose(loaded.Body)), nil
}
