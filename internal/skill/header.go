package skill

import (
	"strconv"
	"strings"

	"albert/internal/visible"
)

// split parts a SKILL.md into the top-level fields of its front matter and its
// body. It is no YAML parser, because many real files are not valid YAML.
func split(text string) (fields map[string]string, body string, found bool) {
	first, rest, _ := strings.Cut(strings.TrimLeft(strings.ReplaceAll(text, "\r\n", "\n"), "\n \t"), "\n")
	if strings.TrimSpace(first) != "---" {
		return nil, text, false
	}
	lines, key := map[string][]string{}, ""
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		name, value, isField := strings.Cut(line, ":")
		switch {
		case strings.TrimRight(line, " \t") == "---":
			fields = map[string]string{}
			for key, parts := range lines {
				fields[key] = scalar(parts)
			}
			return fields, strings.TrimSpace(rest), true
		case strings.HasPrefix(line, "#"):
		case isField && !strings.ContainsAny(strings.TrimRight(name, " "), " \t"):
			key = strings.ToLower(strings.Trim(name, `"' `))
			lines[key] = []string{value}
		default:
			lines[key] = append(lines[key], line)
		}
	}
	return nil, text, false
}

// scalar gives a plain, quoted or block value on one line.
func scalar(lines []string) string {
	if mark := strings.TrimSpace(lines[0]); mark != "" && strings.Trim(mark, "|>+-0123456789") == "" && strings.ContainsAny(mark, "|>") {
		return visible.Squeeze(strings.Join(lines[1:], " "))
	}
	value := visible.Squeeze(strings.Join(lines, " "))
	if len(value) < 2 || value[0] != value[len(value)-1] {
		return value
	}
	switch inner := value[1 : len(value)-1]; value[0] {
	case '\'':
		return strings.ReplaceAll(inner, "''", "'")
	case '"':
		if plain, err := strconv.Unquote(value); err == nil {
			return visible.Squeeze(plain)
		}
		return inner
	}
	return value
}
