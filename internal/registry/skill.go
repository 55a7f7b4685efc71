package registry

import (
	"errors"
	"fmt"
	"strings"
)

// Limits on skills.
const (
	MaxSkills           = 1000
	MaxSkillDescription = 1024 // in characters
)

// Skill is an installed SKILL.md folder.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Hash names its pinned copy.
	Hash string `json:"hash"`
}

// Check refuses a skill whose name or hash could not be part of a path.
func (s Skill) Check() error {
	switch {
	case s.Name == "" || len(s.Name) > 64 || s.Name[0] == '-' || strings.Trim(s.Name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
		return errors.New("its name must be 1 to 64 lower-case letters, digits or inner hyphens")
	case s.Description == "":
		return errors.New("it needs a description, by which the agent knows when to use it")
	}
	return checkHash(s.Hash)
}

func checkHash(hash string) error {
	if len(hash) != 64 || strings.Trim(hash, "0123456789abcdef") != "" {
		return errors.New("its hash must be 64 hexadecimal digits")
	}
	return nil
}

func checkSkills(skills []Skill) error {
	if len(skills) > MaxSkills {
		return fmt.Errorf("there can be %d skills; make room with `albert skills remove`", MaxSkills)
	}
	names := newNameList("skill", errListedTwice)
	for _, s := range skills {
		if err := names.add(s.Name, s.Check()); err != nil {
			return err
		}
	}
	return nil
}
