package contacts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"albert/api"
	"albert/internal/fold"
	"albert/internal/mail/address"
	"albert/internal/visible"
)

// Limits on a profile, in characters and in entries of one list.
const (
	maxLine    = 200
	maxNotes   = 4000
	maxEntries = 50
)

// tidy gives a profile in the form that is stored, or says what is wrong with it.
func tidy(p api.Profile) (api.Profile, error) {
	if max(len(p.Addresses), len(p.Phones), len(p.Pending)) > maxEntries {
		return p, api.Invalid("a contact can have %d addresses, phone numbers and pending actions each", maxEntries)
	}
	var addresses []string
	for _, text := range p.Addresses {
		normal, err := address.Normal(text)
		if err != nil {
			return p, api.Invalid("%v", err)
		}
		addresses = append(addresses, normal)
	}
	p.Name, p.Organization, p.Birthday = visible.Squeeze(p.Name), visible.Squeeze(p.Organization), visible.Squeeze(p.Birthday)
	p.Addresses, p.Phones, p.Pending = distinct(addresses), distinct(p.Phones), distinct(p.Pending)
	for _, text := range slices.Concat([]string{p.Name, p.Organization, p.Birthday}, p.Phones, p.Pending) {
		if utf8.RuneCountInString(text) > maxLine {
			return p, api.Invalid("%q is longer than %d characters; put the rest in the notes", visible.Clip(text, 40), maxLine)
		}
	}
	if p.Notes = strings.TrimSpace(p.Notes); utf8.RuneCountInString(p.Notes) > maxNotes {
		return p, api.Invalid("a contact's notes can have %d characters", maxNotes)
	}
	if p.Name == "" {
		return p, api.Invalid("a contact needs a name")
	}
	return p, nil
}

// distinct gives each text as one line, without repeats and blanks.
func distinct(texts []string) (kept []string) {
	for _, text := range texts {
		if text = visible.Squeeze(text); text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

// folded is a text as it is searched and compared.
func folded(text string) string { return fold.Text(visible.Squeeze(text)) }

func digits(phone string) string {
	return strings.Join(strings.FieldsFunc(phone, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}

// searchable is the text in which a query's words are looked for.
func searchable(p api.Profile) string {
	words := slices.Concat([]string{p.Name, p.Organization, p.Notes}, p.Addresses, p.Phones)
	for _, phone := range p.Phones {
		words = append(words, digits(phone))
	}
	return folded(strings.Join(words, " "))
}
