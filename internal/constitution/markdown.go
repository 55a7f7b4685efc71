package constitution

import (
	"regexp"
	"strings"
	"sync"
)

// block is the inside of a toml fence.
type block struct {
	text string
	// fence is the line of the opening fence, so the text's line n is fence+n.
	fence int
}

// looksEnforced matches a line that only makes sense inside a toml block.
var looksEnforced = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s>*+-]*(` +
		`\[\[?\s*(rules?|sites?|tests?|channels?|mail)\s*\]\]?\s*(#.*)?$|` +
		`(verdict|replies|may_receive_data|channels\.\w+|mail\.\w+)\s*=|(rule|site)\s*=\s*\[|` +
		"(```+|~~~+)\\s*toml)")
})

// split parts the prose from the toml blocks. Any other fence counts as prose.
func split(text string) (string, []block, error) {
	var prose []string
	var blocks []block
	lines := strings.Split(text, "\n")
	commented := false
	for at := 0; at < len(lines); at++ {
		start := at
		if marker, language := fenceOf(lines[at]); marker != "" {
			if at = closingFence(lines, start, marker); at < 0 {
				return "", nil, errorAt(start+1, "this block is never closed; end it with a line that holds only %s", marker)
			}
			if language == "toml" && commented {
				return "", nil, errorAt(start+1, "this block is inside an HTML comment; to switch rules off, start their lines with #")
			}
			if language == "toml" {
				blocks = append(blocks, block{text: strings.Join(lines[start+1:at], "\n"), fence: start + 1})
				continue
			}
		} else if opens, closes := strings.LastIndex(lines[at], "<!--"), strings.LastIndex(lines[at], "-->"); opens != closes {
			commented = opens > closes
		}
		for i, line := range lines[start : at+1] {
			if looksEnforced().MatchString(line) {
				return "", nil, errorAt(start+i+1, "this would not be enforced; put it between a line that holds only ```toml and one that holds only ```")
			}
			if line = strings.TrimRight(line, " \t"); line != "" || len(prose) > 0 && prose[len(prose)-1] != "" {
				prose = append(prose, line)
			}
		}
	}
	return strings.TrimSpace(strings.Join(prose, "\n")), blocks, nil
}

// fenceOf returns a fence line's run of backticks or tildes, and its language.
func fenceOf(line string) (marker, language string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "", "" // code within a line
	}
	if words := strings.Fields(info); len(words) > 0 {
		language = strings.ToLower(words[0])
	}
	return line[:len(line)-len(info)], language
}

// closingFence returns the index of the line that ends a block, or -1.
func closingFence(lines []string, start int, opening string) int {
	for at := start + 1; at < len(lines); at++ {
		if marker, language := fenceOf(lines[at]); strings.HasPrefix(marker, opening) {
			if language != "" {
				return -1 // the next block begins
			}
			return at
		}
	}
	return -1
}
