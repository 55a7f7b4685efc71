package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"albert/api"
)

// card draws an approval. What code found comes last, next to the question,
// where no length of arguments can push it off the screen.
func card(approval api.Approval, limit int) []line {
	limit -= marginWidth
	body := arguments(approval.Arguments, limit)
	for _, detail := range approval.Details {
		body = append(body, quoted(detail.Name, plain.linesOf(detail.Text), limit)...)
	}
	if approval.Diff != "" {
		body = append(body, quoted("the change", diffLines(approval.Diff), limit)...)
	}
	body = append(body, nil)
	for _, fact := range []struct {
		label  string
		look   style
		values []string
	}{
		{"reads", bold, approval.Reads},
		{"writes", bold, approval.Writes},
		{"deletes", bold.and(red), approval.Deletes},
		{"sends to", bold.and(red), approval.Destinations},
		{"uses key", bold.and(red), approval.Credentials},
		{"WARNING", bold.and(red), approval.Flags},
		{"tool", dim, []string{fmt.Sprintf("%s, tier %d", approval.Tool, approval.Tier)}},
		{"why ask", dim, []string{approval.Reason}},
		{"rule", dim, []string{approval.Rule}},
		{"labels", dim, []string{strings.Join(approval.Labels, " and ")}},
	} {
		for _, value := range fact.values {
			if value != "" {
				body = append(body, remark(fact.look.of(fmt.Sprintf("%-9s", fact.label)), value, limit)...)
			}
		}
	}
	heading := "Approval " + approval.ID + ": " + approval.Tool
	if place := approval.Place(); place != "" {
		heading = strings.ToUpper(place[:1]) + place[1:] + ". " + heading
	}
	title := line{bold.of(heading)}.wrap(limit)
	return append(behind(yellow.of("╔ "), yellow.of("║ "), append(title, body...)), line{yellow.of("╚═")})
}

// arguments shows every argument whole, and a string as the text that it is.
func arguments(raw json.RawMessage, limit int) []line {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil {
		return quoted("arguments", plain.linesOf(string(raw)), limit)
	}
	var lines []line
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var text string
		if value := fields[name]; value[0] != '"' || json.Unmarshal(value, &text) != nil {
			text = listed(value, limit-marginWidth)
		}
		lines = append(lines, quoted(name, plain.linesOf(text), limit)...)
	}
	return lines
}

// listed keeps JSON on one line if it fits, and otherwise gives each item of a list its own.
func listed(value json.RawMessage, limit int) string {
	var items []json.RawMessage
	var text bytes.Buffer
	switch {
	case len(value) <= limit:
		text.Write(value)
	case json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			fmt.Fprintf(&text, "- %s\n", item)
		}
	default:
		_ = json.Indent(&text, value, "", "  ") // it has just parsed
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// quoted puts text that the agent wrote behind the agent's margin. A folded
// line has its own mark, since in a command a line break changes the meaning.
func quoted(name string, text []line, limit int) []line {
	lines := hang(dim.of("· "), line{dim.of(name + ":")}, limit)
	for _, l := range text {
		lines = append(lines, behind(agentMargin, span{"│↪", agentMargin.style}, l.fold(limit-marginWidth))...)
	}
	return lines
}

// Card prints an approval.
func (s *Screen) Card(approval api.Approval) { s.print(card(approval, s.width())...) }
