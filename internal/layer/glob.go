package layer

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// GlobRoot is the deepest path that holds everything a glob can match.
func GlobRoot(glob string) string {
	if !path.IsAbs(glob) {
		return "/"
	}
	if wildcard := strings.IndexAny(glob, `*?[{\`); wildcard >= 0 {
		glob = glob[:strings.LastIndexByte(glob[:wildcard], '/')+1]
	}
	return path.Clean(glob)
}

// covers reports whether glob matches name or a folder above it. A malformed
// glob covers everything that it might have meant.
func covers(glob, name string) bool {
	if !Within(name, GlobRoot(glob)) {
		return false
	}
	if !strings.HasSuffix(glob, "/**") {
		glob = strings.TrimSuffix(glob, "/") + "/**"
	}
	matched, err := doublestar.Match(glob, name)
	return matched || err != nil
}

func matchesPattern(patterns []string, name string, relativeToo bool) bool {
	if len(patterns) == 0 {
		return false
	}
	name = strings.ToLower(name)
	for _, pattern := range patterns {
		if !path.IsAbs(pattern) {
			if !relativeToo || pattern == "" {
				continue
			}
			pattern = "/**/" + strings.TrimPrefix(pattern, "./")
		}
		if covers(strings.ToLower(pattern), name) {
			return true
		}
	}
	return false
}
