package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	configFile = "openclaw.json"
	hasKey     = "it holds one of OpenClaw's keys"
	// minKey keeps a placeholder such as "ollama" from counting as a key.
	minKey = 12
)

// settings is the little that is taken from OpenClaw's config.
type settings struct {
	workspaces []string
	// keys are read only to keep out any text that quotes one.
	keys []string
}

// readSettings looks for names with a string value, which JSON5 and .env files spell alike.
func readSettings(state *os.Root) (s settings, err error) {
	config, err := readText(state, configFile)
	if errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("%s has no %s; name OpenClaw's folder, usually ~/.openclaw", state.Name(), configFile)
	}
	if err != nil {
		return s, fmt.Errorf("read %s: %w", configFile, err)
	}
	variables, _ := readText(state, ".env") // Most homes have none.
	pair := regexp.MustCompile(`(\w+)["']?[ \t]*(?::\s*"([^"]*)"|:\s*'([^']*)'|=[ \t]*["']?([^"'\s]+))`)
	secretName := regexp.MustCompile(`(?i)(key|token|secret|password)$`)
	for line := range strings.Lines(config + "\n" + variables) {
		for _, match := range pair.FindAllStringSubmatch(line, -1) {
			name, value := match[1], cmp.Or(match[2:]...)
			switch {
			case name == "workspace" && !strings.HasPrefix(strings.TrimSpace(line), "//"):
				s.addWorkspace(value)
			case secretName.MatchString(name) && len(value) >= minKey:
				s.keys = append(s.keys, value)
			}
		}
	}
	return s, nil
}

func (s *settings) addWorkspace(folder string) {
	if user, err := os.UserHomeDir(); err == nil && strings.HasPrefix(folder, "~/") {
		folder = user + folder[1:]
	}
	if folder = filepath.Clean(folder); filepath.IsAbs(folder) && !slices.Contains(s.workspaces, folder) {
		s.workspaces = append(s.workspaces, folder)
	}
}

func (s settings) holdsKey(text string) bool {
	return slices.ContainsFunc(s.keys, func(key string) bool { return strings.Contains(text, key) })
}
