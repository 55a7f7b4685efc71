package forensics

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf16"

	"albert/internal/visible"
)

type summary struct {
	ID           string    `json:"id"`
	Time         time.Time `json:"time"`
	Conversation string    `json:"conversation"`
	Channel      string    `json:"channel"`
	Failures     int       `json:"failure_count"`
	Tools        []string  `json:"tools"`
}

func summarise(r record) summary {
	s := summary{ID: r.ID, Time: r.Time, Conversation: r.Conversation, Channel: r.Channel, Failures: r.Failures, Tools: []string{}}
	for _, call := range r.Input {
		if !slices.Contains(s.Tools, call.Tool) {
			s.Tools = append(s.Tools, call.Tool)
		}
	}
	return s
}

func printSummaries(out io.Writer, summaries []summary) error {
	if len(summaries) == 0 {
		_, err := fmt.Fprintln(out, "The quarantine is empty.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tTIME\tCHANNEL\tCONVERSATION\tFAILURES\tTOOLS")
	for _, s := range summaries {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%s\n", visible.Line(s.ID), s.Time.Local().Format(time.DateTime),
			visible.Line(s.Channel), visible.Line(s.Conversation), s.Failures, visible.Line(strings.Join(s.Tools, ", ")))
	}
	return table.Flush()
}

func printRecord(out io.Writer, r record) error {
	var page strings.Builder
	fmt.Fprintf(&page, "Evidence:      %s\nTime:          %s\nChannel:       %s\nConversation:  %s\nTurn:          %s\nFailures:      %d\n",
		visible.Line(r.ID), r.Time.Local().Format(time.RFC3339), visible.Line(r.Channel),
		visible.Line(r.Conversation), visible.Line(r.Turn), r.Failures)
	for i, call := range r.Input {
		fmt.Fprintf(&page, "\nCall %d, %s:\n%s\n", i+1, visible.Line(call.Tool), quoted(call.Arguments))
	}
	for i, output := range r.Outputs {
		fmt.Fprintf(&page, "\nJudge's reply %d:\n%s\n", i+1, quoted(output))
	}
	_, err := io.WriteString(out, page.String())
	return err
}

// quoted puts a margin beside hostile text, so that it cannot pose as a heading.
func quoted(text string) string {
	return "  | " + strings.ReplaceAll(visible.Text(text), "\n", "\n  | ")
}

// printJSON writes plain ASCII, which is exact for a program and safe for a terminal.
func printJSON(out io.Writer, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(string(data))) {
		if unit < 0x7f {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	_, err = out.Write(append(ascii, '\n'))
	return err
}
