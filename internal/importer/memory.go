package importer

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/visible"
)

// maxContext bounds the file name and heading that start a memory.
const maxContext = 120

func (r *reading) readMemory() {
	r.addNotes("MEMORY.md", "", r.text(r.workspace, "MEMORY.md"))
	r.addNotes("USER.md", "", r.directives(r.text(r.workspace, "USER.md")))
	r.walk(r.workspace, "memory", func(name string, entry fs.DirEntry) error {
		switch extension := path.Ext(name); {
		case entry.IsDir():
		case strings.EqualFold(extension, ".md"):
			// A daily note's name is its date.
			r.addNotes(name, strings.TrimSuffix(entry.Name(), extension), r.text(r.workspace, name))
		default:
			r.LeaveOut(name, "it is not a Markdown note")
		}
		return nil
	})
}

// directives drops what a newer USER.md holds beside the owner's wishes: help
// on the format, a placeholder, and wishes that were superseded.
func (r *reading) directives(text string) string {
	_, list, found := strings.Cut(text, "\n## Directives\n")
	if !found {
		return text
	}
	r.LeaveOut("USER.md, but for its active directives", "the rest is help on its format, or was superseded")
	list, _, _ = strings.Cut(list, "\n## Related\n")
	var active strings.Builder
	for i, part := range strings.Split(list, "<!--") {
		mark, directive, _ := strings.Cut(part, "-->")
		if i == 0 {
			_, directive, _ = strings.Cut(part, "\n- ")
		} else if strings.Contains(mark, "superseded") || strings.Contains(mark, "YYYY") {
			continue
		}
		active.WriteString(directive + "\n\n")
	}
	return active.String()
}

func (r *reading) addNotes(file, topic, text string) {
	notes := Notes{File: file}
	for _, item := range items(text) {
		if r.settings.holdsKey(item.heading + " " + item.text) {
			r.LeaveOut("an entry of "+file, hasKey)
			continue
		}
		context := visible.Clip(strings.Join(slices.DeleteFunc(slices.Compact([]string{topic, item.heading}), func(s string) bool { return s == "" }), ", "), maxContext)
		if context != "" {
			context += ": "
		}
		for _, piece := range pieces(item.text, api.MaxMemoryChars-len(context)) {
			notes.Texts = append(notes.Texts, context+piece)
		}
	}
	if len(notes.Texts) > 0 {
		r.Memory = append(r.Memory, notes)
	}
}

// item is a paragraph, or an entry of a list with all that is nested in it.
type item struct{ heading, text string }

func items(markdown string) (all []item) {
	comment := regexp.MustCompile(`(?s)<!--.*?-->`)
	start := regexp.MustCompile(`^(#{1,6}|[-*+]|\d{1,3}[.)])\s+`)
	var heading string
	var words []string
	flush := func() {
		if text := strings.Join(words, " "); strings.Trim(text, "-*_= ") != "" {
			all = append(all, item{heading, text})
		}
		words = nil
	}
	fenced := false
	for line := range strings.Lines(comment.ReplaceAllString(markdown, "")) {
		mark := start.FindString(line)
		switch {
		case strings.HasPrefix(strings.TrimSpace(line), "```"):
			fenced = !fenced
			continue
		case fenced:
		case mark != "" && mark[0] == '#':
			flush()
			// The title of a file says nothing about an entry.
			if heading = ""; mark[1] == '#' {
				heading = strings.TrimSpace(line[len(mark):])
			}
			continue
		case mark != "" || strings.TrimSpace(line) == "":
			flush()
			line = line[len(mark):]
		}
		words = append(words, strings.Fields(line)...)
	}
	flush()
	return all
}

// pieces cuts text into parts of at most limit characters, between words where it can.
func pieces(text string, limit int) (parts []string) {
	rest := []rune(text)
	for len(rest) > limit {
		cut := limit
		for cut > limit/2 && rest[cut] != ' ' {
			cut--
		}
		parts, rest = append(parts, strings.TrimSpace(string(rest[:cut]))), rest[cut:]
	}
	return append(parts, strings.TrimSpace(string(rest)))
}
