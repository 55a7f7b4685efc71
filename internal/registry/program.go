package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"albert/internal/visible"
)

// Limits on the tools of programs. Each tool costs tokens in every request.
const (
	maxProgramTools     = 100
	MaxDescriptionBytes = 4 << 10
	maxTimeoutSeconds   = 600
)

// ProgramTool is a tool that a program on the agent socket implements.
type ProgramTool struct {
	// Name is APP__tool.
	Name string `json:"name"`
	// Program is the fingerprint of the key of the only program that gets its calls.
	Program        string          `json:"program"`
	Description    string          `json:"description"`
	Schema         json.RawMessage `json:"schema"`
	Effects        Declaration     `json:"effects,omitzero"`
	TimeoutSeconds int             `json:"timeout_seconds"`
	// Hash covers every other field. It is what the owner confirms.
	Hash string `json:"hash"`
}

// App is the name that the tool's program goes by.
func (t ProgramTool) App() string {
	app, _, _ := strings.Cut(t.Name, Separator)
	return app
}

// Hashed checks a tool that is on offer, and gives it in its one spelling with its hash.
func (t ProgramTool) Hashed() (_ ProgramTool, err error) {
	if err := t.check(); err != nil {
		return t, err
	}
	if t.Schema, err = CanonicalSchema(t.Schema); err != nil {
		return t, err
	}
	t.Hash, err = t.sum()
	return t, err
}

func (t ProgramTool) sum() (string, error) {
	t.Hash = ""
	return Hash(t)
}

func (t ProgramTool) check() error {
	if err := CheckName(t.Name); err != nil {
		return err
	}
	switch {
	case t.Program == "":
		return errors.New("it belongs to no program")
	case strings.TrimSpace(t.Description) == "" || len(t.Description) > MaxDescriptionBytes:
		return fmt.Errorf("the description must be 1 to %d bytes long", MaxDescriptionBytes)
	case visible.Prose(t.Description) != t.Description:
		return errors.New("the description holds a control or invisible character, which the owner could not read")
	case t.TimeoutSeconds < 1 || t.TimeoutSeconds > maxTimeoutSeconds:
		return fmt.Errorf("the timeout must be from 1 to %d seconds", maxTimeoutSeconds)
	}
	return t.Effects.Fits(t.Schema)
}

func checkPrograms(tools []ProgramTool) error {
	if len(tools) > maxProgramTools {
		return fmt.Errorf("programs can have %d tools in all; make room with `albert tools remove`", maxProgramTools)
	}
	names := newNameList("tool", errListedTwice)
	for _, t := range tools {
		err := t.check()
		if sum, _ := t.sum(); err == nil && sum != t.Hash {
			err = errors.New("it does not match its hash; take it out and let its program offer it again")
		}
		if err := names.add(t.Name, err); err != nil {
			return err
		}
	}
	return nil
}
