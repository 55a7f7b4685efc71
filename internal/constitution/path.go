package constitution

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/gate"
	"albert/internal/visible"
)

const wildcards = `*?[]{}\`

// globsOf turns a path as the owner wrote it into the gate's absolute globs.
func globsOf(text, userHome string, verdict gate.Verdict) ([]gate.Glob, error) {
	pattern, err := absolute(text, userHome)
	if err != nil {
		return nil, err
	}
	patterns := []string{pattern}
	// Calls name files by their real paths, so a rule that guards a link must
	// guard its target. An allow rule follows none: the agent can make links.
	if verdict != gate.Allow {
		patterns = slices.Compact(append(patterns, followLinks(pattern)))
	}
	globs := make([]gate.Glob, len(patterns))
	for i, pattern := range patterns {
		if globs[i], err = gate.ParseGlob(pattern); err != nil {
			return nil, err
		}
	}
	return globs, nil
}

func absolute(text, userHome string) (string, error) {
	switch {
	case text == "" || text != strings.TrimSpace(text) || text != visible.Line(text):
		return "", errors.New("it is empty, or has a stray space or an invisible character")
	case text == "." || slices.Contains(strings.Split(text, "/"), ".."):
		return "", errors.New(`write it in full, without "." or ".."`)
	case strings.ContainsAny(text[:1], "$%") || strings.Contains(text, "$HOME"):
		return "", errors.New(`variables are not expanded; write "~" for your home folder`)
	case hasBackslashSeparator(text):
		return "", errors.New(`separate folders with "/"`)
	case text == "~" || strings.HasPrefix(text, "~/"):
		if !path.IsAbs(userHome) {
			return "", errors.New("your home folder is not known; write the path in full")
		}
		return path.Join(escape(userHome), text[1:]), nil
	case text[0] == '~':
		return "", errors.New(`start it with "~/" for your home folder`)
	case text[0] == '/':
		return path.Clean(text), nil
	case text[0] == '{' && strings.ContainsAny(text, "~/"):
		return "", errors.New("write several paths as a list")
	default:
		return path.Join("/**", text), nil
	}
}

// hasBackslashSeparator finds a backslash that escapes no wildcard.
func hasBackslashSeparator(text string) bool {
	for _, after := range strings.Split(text, `\`)[1:] {
		if strings.IndexAny(after, "?[]{}") != 0 {
			return true
		}
	}
	return false
}

// followLinks resolves the longest leading part of a pattern that exists.
func followLinks(pattern string) string {
	for end := len(pattern); end > 0; end = strings.LastIndexByte(pattern[:end], '/') {
		if resolved, err := filepath.EvalSymlinks(strings.ReplaceAll(pattern[:end], `\`, "")); err == nil {
			return path.Join(escape(resolved), pattern[end:])
		}
	}
	return pattern
}

func escape(name string) string {
	var out strings.Builder
	for _, b := range []byte(name) {
		if strings.IndexByte(wildcards, b) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(b)
	}
	return out.String()
}
