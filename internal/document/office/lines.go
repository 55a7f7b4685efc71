package office

import (
	"strings"
	"unicode/utf8"
)

// longestLine fits a small model's result, so that paging by lines reaches all the text.
const longestLine = 4000

// fold breaks long lines, at a space if there is one.
func fold(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		for len(line) > longestLine {
			end := strings.LastIndexByte(line[:longestLine], ' ') + 1
			if end < longestLine/2 {
				for end = longestLine - 1; end > longestLine-utf8.UTFMax && !utf8.RuneStart(line[end]); {
					end--
				}
			}
			out.WriteString(line[:end] + "\n")
			line = line[end:]
		}
		out.WriteString(line)
	}
	return out.String()
}

func labelled(label, text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return "[" + label + "] " + text + "\n"
}

// oneLine keeps a cell's text from looking like the next cell or row.
func oneLine(text string) string {
	if !strings.ContainsAny(text, "|\r\n") {
		return text
	}
	for _, pair := range [][2]string{{"|", `\|`}, {"\r\n", `\n`}, {"\r", `\n`}, {"\n", `\n`}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}
