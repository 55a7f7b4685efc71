package api

var (
	// ListSkills lists the installed skills, without their text and files.
	ListSkills = Route[None, []Skill]{"/v1/skills/list", Owner}
	// ShowSkill gives all of the installed skill of that name.
	ShowSkill = Route[Ref, Skill]{"/v1/skills/show", Owner}
	// InspectSkill copies the skill in the folder whose full path is the id.
	// Nothing is installed until ConfirmSkill.
	InspectSkill = Route[Ref, Skill]{"/v1/skills/inspect", Admin}
	// ConfirmSkill installs an inspected skill by its hash, reseals and restarts.
	ConfirmSkill = Route[Ref, None]{"/v1/skills/confirm", Admin}
	// RemoveSkill removes the skill of that name, reseals and restarts.
	RemoveSkill = Route[Ref, None]{"/v1/skills/remove", Admin}
)

// Skill is a folder of instructions for the agent. Its text is untrusted.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Hash covers every file.
	Hash string `json:"hash"`
	// Text is the whole of SKILL.md.
	Text     string      `json:"text,omitempty"`
	Files    []SkillFile `json:"files,omitempty"`
	Warnings []string    `json:"warnings,omitempty"`
}

// SkillFile is one file of a skill.
type SkillFile struct {
	Name       string `json:"name"`
	Size       int64  `json:"size"`
	Executable bool   `json:"executable,omitempty"`
}
