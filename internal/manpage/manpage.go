// Package manpage writes a program's manual page from its command tree.
package manpage

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Write gives root and every visible command below it, in roff, as one page of section 1.
func Write(out io.Writer, root *cobra.Command) error {
	var p page
	fmt.Fprintf(&p, ".TH %s 1 \"\" \"%s\" \"Albert\"\n.ad l\n.nh\n", strings.ToUpper(root.Name()), root.Version)
	p.macro(".SH NAME\n", root.Name()+" - "+root.Short)
	p.macro(".SH SYNOPSIS\n.B ", root.Name())
	p.WriteString("[\\fICOMMAND\\fR] [\\fIflags\\fR]\n.SH DESCRIPTION\n")
	p.describe(root)
	p.WriteString(".SH COMMANDS\n")
	p.commands(root)
	p.macro(".SH ENVIRONMENT\n.TP\n.B ALBERT_HOME\n", "The folder that holds Albert's config, rules, store and log; on Linux, ~/.config/albert by default.")
	p.macro(".SH SEE ALSO\n", "The manual, in /usr/share/doc/albert.")
	_, err := io.WriteString(out, p.String())
	return err
}

type page struct{ strings.Builder }

func (p *page) commands(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			p.macro(".SS ", command.UseLine())
			p.describe(command)
			p.commands(command)
		}
	}
}

func (p *page) describe(command *cobra.Command) {
	text := command.Long
	if text == "" {
		text = command.Short + "."
	}
	for i, paragraph := range strings.Split(strings.TrimSpace(text), "\n\n") {
		if i > 0 {
			p.WriteString(".PP\n")
		}
		if isTable := strings.Contains(paragraph, "  "); isTable {
			p.verbatim(paragraph)
		} else {
			p.macro("", paragraph)
		}
	}
	command.LocalFlags().VisitAll(p.flag)
	if command.Example != "" {
		p.WriteString(".PP\n")
		p.verbatim(command.Example)
	}
}

func (p *page) verbatim(text string) {
	p.macro(".EX\n", text)
	p.WriteString(".EE\n")
}

func (p *page) flag(flag *pflag.Flag) {
	if flag.Hidden || flag.Name == "help" {
		return
	}
	value, usage := pflag.UnquoteUsage(flag)
	name := strings.TrimSpace("--" + flag.Name + " " + value)
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	switch flag.DefValue {
	case "", "false", "0", "0s", "[]":
	default:
		usage += " (default " + flag.DefValue + ")"
	}
	p.macro(".TP\n.B ", name)
	p.macro("", usage)
}

// macro writes roff as it is, and then text that stays text.
func (p *page) macro(roff, text string) {
	p.WriteString(roff)
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ".") {
			p.WriteString(`\&`)
		}
		for _, r := range line {
			p.WriteString(escape(r))
		}
		p.WriteByte('\n')
	}
}

func escape(r rune) string {
	switch r {
	case '\\':
		return `\e`
	case '-':
		return `\-`
	case '\'':
		return `\(aq`
	case '"':
		return `\(dq`
	case '`':
		return `\(ga`
	case '~':
		return `\(ti`
	}
	if r > '~' {
		return fmt.Sprintf(`\[u%04X]`, r)
	}
	return string(r)
}
