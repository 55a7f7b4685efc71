package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreRule is one line of a .gitignore.
type ignoreRule struct {
	base                       string // the folder that the rule applies to
	glob                       string
	negated, dirOnly, anchored bool
}

func parseIgnore(base, text string) []ignoreRule {
	var rules []ignoreRule
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		glob := globOf(strings.TrimRight(line, "\r\n"))
		if glob == "" || glob[0] == '#' {
			continue
		}
		rule := ignoreRule{base: base}
		glob, rule.negated = strings.CutPrefix(glob, "!")
		glob, rule.dirOnly = strings.CutSuffix(glob, "/")
		rule.anchored = strings.Contains(glob, "/")
		// Unlike doublestar's, git's dir/** leaves out dir itself.
		if strings.HasSuffix(glob, "/**") {
			glob += "/*"
		}
		if rule.glob = strings.TrimPrefix(glob, "/"); doublestar.ValidatePattern(rule.glob) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// globOf drops the spaces that end a line and escapes braces, which mean nothing
// to git. What a backslash escapes stays as it is.
func globOf(line string) string {
	glob, end, escaped := make([]byte, 0, len(line)), 0, false
	for _, b := range []byte(line) {
		if !escaped && (b == '{' || b == '}') {
			glob = append(glob, '\\')
		}
		if glob = append(glob, b); escaped || b != ' ' {
			end = len(glob)
		}
		escaped = !escaped && b == '\\'
	}
	return string(glob[:end])
}

func (r *ignoreRule) matches(name, element string, dir bool) bool {
	if r.dirOnly && !dir {
		return false
	}
	if r.anchored {
		element = below(r.base, name)
	}
	return doublestar.MatchUnvalidated(r.glob, element)
}

// ignoreScope is what git knows while it is in one folder. The zero value, for
// a folder outside any repository, ignores nothing.
type ignoreScope struct {
	top      string
	tracked  *tracked
	rules    []ignoreRule
	excluded bool // the folder itself is ignored
	// instead holds texts that stand in for some .gitignore files.
	instead map[string]string
}

// scopeOf reads the rules that are in force in dir.
func (c *gitCache) scopeOf(dir string) ignoreScope { return c.scopeWith(dir, nil) }

func (c *gitCache) scopeWith(dir string, instead map[string]string) ignoreScope {
	repo, ok := repositoryAround(dir)
	if !ok {
		return ignoreScope{}
	}
	scope := ignoreScope{top: repo.top, tracked: c.tracked(repo), rules: c.rules(repo.top, join(repo.common, "info/exclude"))}
	scope.instead = instead
	at := repo.top
	scope = c.withRulesOf(scope, at)
	for element := range strings.FieldsFuncSeq(below(repo.top, dir), func(r rune) bool { return r == '/' }) {
		at = join(at, element)
		scope = c.withRulesOf(scope.enter(at), at)
	}
	return scope
}

func (c *gitCache) withRulesOf(scope ignoreScope, dir string) ignoreScope {
	if scope.top == "" || scope.excluded {
		return scope
	}
	file := join(dir, ".gitignore")
	if text, replaced := scope.instead[file]; replaced {
		scope.rules = append(slices.Clip(scope.rules), parseIgnore(dir, text)...)
	} else {
		scope.rules = append(slices.Clip(scope.rules), c.rules(dir, file)...)
	}
	return scope
}

func (c *gitCache) rules(base, file string) []ignoreRule {
	return c.ignores.get(base+"\x00"+file, file, func() []ignoreRule {
		return parseIgnore(base, IgnoreText(file))
	})
}

// enter moves into a subfolder, whose own rules are yet to be added.
func (s ignoreScope) enter(dir string) ignoreScope {
	s.excluded = s.excludes(dir, true)
	return s
}

func (s ignoreScope) excludes(name string, dir bool) bool {
	if s.excluded {
		return true
	}
	element := filepath.Base(name)
	for i := len(s.rules) - 1; i >= 0; i-- {
		if s.rules[i].matches(name, element, dir) {
			return !s.rules[i].negated
		}
	}
	return false
}

func (s ignoreScope) ignores(name string, dir bool) bool {
	return s.excludes(name, dir) && s.tracked.err == nil && !s.tracked.has(below(s.top, name), dir)
}

// Ignores says what git ignores, reading the rules of each folder once. It is
// for one goroutine and one moment.
type Ignores struct {
	git     *gitCache
	instead map[string]string
	scopes  map[string]ignoreScope
}

// Ignores goes by the rules on disk, except that a .gitignore whose path is in
// instead is taken to hold that text.
func (v *View) Ignores(instead map[string]string) Ignores {
	return Ignores{git: v.tree.git, instead: instead, scopes: map[string]ignoreScope{}}
}

// Has reports whether git ignores a clean absolute path and tracks nothing in
// it. Outside a repository nothing is ignored.
func (i Ignores) Has(name string, dir bool) bool {
	folder := filepath.Dir(name)
	scope, known := i.scopes[folder]
	if !known {
		scope = i.git.scopeWith(folder, i.instead)
		i.scopes[folder] = scope
	}
	return scope.ignores(name, dir)
}

// IgnoreText returns the rules in a .gitignore, or none if it cannot be read.
func IgnoreText(file string) string {
	text, _ := readFile(file, maxGitSettingsBytes) // like git, skip what cannot be read
	return string(text)
}
