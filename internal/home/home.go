// Package home names the files in Albert's home folder, and holds the few
// file operations that every package that keeps something there shares.
package home

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The names of the files and folders in the home folder.
const (
	Config       = "config.toml"
	Constitution = "constitution.md"
	Persona      = "persona.md"
	Tools        = "tools.json"
	Store        = "store.db"
	Audit        = "audit"
	Quarantine   = "quarantine"
	Changes      = "changes"
	Cache        = "cache"
	Clock        = "clock"
	Notes        = "notes"
	Pinned       = "pinned"
	Jail         = "jail"
	Machines     = "machines"
	AgentSocket  = "agent.sock"
	AdminSocket  = "admin.sock"
	AgentToken   = "agent.token"
	AdminToken   = "admin.token"
)

// Dir returns the home folder: ALBERT_HOME made absolute, or else "albert" in
// the user's configuration folder. It creates nothing.
func Dir() (string, error) {
	if dir := os.Getenv("ALBERT_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	base, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("find Albert's home folder: %w; set ALBERT_HOME", err)
	}
	return filepath.Join(base, "albert"), nil
}

// NewID returns 12 random lower-case base32 characters.
func NewID() string {
	return strings.ToLower(rand.Text()[:12])
}
