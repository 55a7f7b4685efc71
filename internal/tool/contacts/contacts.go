// Package contacts holds the tool that looks people up. No tool changes a contact.
package contacts

import (
	"context"
	"fmt"
	"strings"
	"time"

	"albert/api"
	"albert/internal/contacts"
	"albert/internal/gate"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	maxFound     = 10
	maxExchanges = 5
	maxNotes     = 500
)

type arguments struct {
	Query   string
	History bool
}

// Tool gives find_contact, which is offered while the book has a contact.
func Tool(book *contacts.Book) tool.Tool {
	return tool.Tool{
		Name:        "find_contact",
		Description: "Look up the owner's contacts by name, address, number or firm. history adds summaries of recent mail.",
		Schema:      tool.Object(`"query":{"type":"string"},"history":{"type":"boolean"}`, `"query"`),
		Ready:       book.Any,
		Describe:    tool.Typed(func(_ tool.Scope, given arguments) (tool.Action, error) { return describe(book, given), nil }),
	}
}

// describe looks now, since the labels must fit the very text that Run gives.
func describe(book *contacts.Book, given arguments) tool.Action {
	text, labels, err := lookUp(book, given)
	return tool.Action{
		Effects: gate.Effects{Declared: true, ReadsOwnerData: true, Labels: labels},
		Summary: visible.Line(given.Query), Contained: true,
		Run: func(context.Context) (tool.Result, error) { return tool.Result{Text: text}, err },
	}
}

func lookUp(book *contacts.Book, given arguments) (string, gate.Labels, error) {
	labels := gate.Private
	found, err := book.Find(given.Query, maxFound+1)
	if len(found) == 0 {
		return "No contact matches.", labels, err
	}
	var text strings.Builder
	for _, contact := range found[:min(len(found), maxFound)] {
		if given.History {
			if contact.Exchanges, err = book.Exchanges(contact.ID); err != nil {
				return "", labels, err
			}
		}
		if contact.Imported || len(contact.Exchanges) > 0 {
			labels = labels.Raise(gate.Untrusted)
		}
		write(&text, contact)
	}
	if len(found) > maxFound {
		text.WriteString("More contacts match; add a word.\n")
	}
	return text.String(), labels, nil
}

// write quotes each value, so that none can pass for another field.
func write(text *strings.Builder, contact api.Contact) {
	p := contact.Profile
	fmt.Fprintf(text, "%q, trust: %s\n", p.Name, contact.Trust)
	field := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(text, "  %s: %q\n", name, value)
			}
		}
	}
	field("mail", p.Addresses...)
	field("phone", p.Phones...)
	field("organization", p.Organization)
	field("birthday", p.Birthday)
	field("notes", visible.Clip(p.Notes, maxNotes))
	field("pending", p.Pending...)
	for _, exchange := range contact.Exchanges[:min(len(contact.Exchanges), maxExchanges)] {
		field(exchange.Time.Format(time.DateOnly)+", untrusted summary", exchange.Summary)
	}
}
