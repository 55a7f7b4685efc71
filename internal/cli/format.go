package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"albert/internal/plainjson"
	"albert/internal/terminal"
	"albert/internal/visible"
)

// table prints one line for each item, whatever its cells hold.
func table[T any](a *app, header string, items []T, row func(T) []string) {
	w := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	if header != "" {
		_, _ = fmt.Fprintln(w, strings.ReplaceAll(header, " ", "\t"))
	}
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = visible.Line(cell)
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush()
}

// field prints a labelled line, unless its value is empty.
func (a *app) field(label, value string) {
	if value != "" {
		a.printf("%-13s %s\n", label+":", visible.Line(value))
	}
}

func (a *app) printJSON(value any) error {
	text, err := terminalJSON(value)
	if err == nil {
		_, err = a.out.Write(text)
	}
	return err
}

// terminalJSON spells a value exactly, with JSON's own escapes for the characters
// that a terminal would act on or hide.
func terminalJSON(value any) ([]byte, error) {
	encoded, err := plainjson.Indented(value)
	return visible.JSON(encoded), err
}

// orEmpty makes a slice marshal as an array, never as null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// brief keeps a table's free text to a glance.
func brief(text string) string { return visible.Clip(text, 80) }

func (a *app) showWarnings(warnings []string) {
	for _, warning := range warnings {
		terminal.NewScreen(a.out).Note("Warning", warning)
	}
}

// quote puts foreign text behind a bar, which keeps it from passing for Albert's.
func (a *app) quote(text string) {
	for line := range strings.Lines(text) {
		a.printf("│ %s\n", strings.TrimRight(line, "\r\n"))
	}
}
