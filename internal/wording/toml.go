package wording

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

// TOML words a syntax error in text, with the cure for the usual slips. It quotes
// no more than one character, since the line might hold a pasted key.
func TOML(text string, fault *toml.DecodeError) string {
	message := strings.TrimPrefix(fault.Error(), "toml: ")
	row, column := fault.Position()
	lines := strings.Split(text, "\n")
	if row < 1 || row > len(lines) {
		return message
	}
	line := lines[row-1]
	at := min(max(column-1, 0), len(line))
	found, _ := utf8.DecodeRuneInString(line[at:])
	before := strings.TrimSpace(line[:at])
	_, value, assigns := strings.Cut(line, "=")
	value = strings.TrimSpace(value)
	switch {
	case strings.ContainsAny(line, "“”‘’„«»"):
		return `use straight quotes ("), not curly ones`
	case at < len(line) && found > unicode.MaxASCII:
		return fmt.Sprintf("the character %#U cannot stand here; remove it, or put the text in quotes", found)
	case found == ':' && !strings.Contains(before, "="):
		return `write "=" after the key, not ":"`
	case !assigns || strings.Contains(message, "already"):
		return message
	case value == "":
		return `the value is missing; write "" for none`
	case found == ',' && strings.Trim(before[len(before)-min(len(before), 1):], "0123456789") == "":
		return "remove the commas; write a number as 1000000 or 1_000_000"
	case found == ',':
		return `put a list in brackets, as in ["one", "two"]`
	case strings.EqualFold(value, "true"), strings.EqualFold(value, "false"):
		return "write true or false in lower case"
	case !strings.ContainsAny(value[:1], `"'[{`):
		return `put text in straight quotes, as in "text", and write a number with digits only`
	case value[0] == '[' && !strings.ContainsAny(value, `"'`) && strings.HasSuffix(value, "]"):
		return `put each item in straight quotes, as in ["one", "two"]`
	case strings.Contains(message, "escape"):
		return `a backslash starts an escape; write "/" or "\\"`
	case value[0] == '"' && strings.Count(value, `"`) == 1:
		return "the closing quote is missing"
	}
	return message
}
