package mail

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"albert/internal/mail/address"
	"albert/internal/visible"
)

// Sender gives the address of the one person whom a mail is from, if the server
// of that name vouches for its domain, and otherwise says why not.
//
// Only the topmost Authentication-Results counts. A server puts its own above
// whatever the sender wrote, so a lower one proves nothing, whatever name it bears.
func (h Header) Sender(server string) (string, error) {
	switch {
	case h.Cut:
		return "", errors.New("its headers are too long to check")
	case len(h.From) != 1 || h.From[0].Address == "":
		return "", errors.New("it does not have exactly one sender")
	case server == "" || h.Checker() == "":
		return "", errors.New("your server has not checked its sender")
	case h.Checker() != server:
		return "", fmt.Errorf("its topmost Authentication-Results is from %q, not from %s", visible.Clip(h.Checker(), 60), server)
	}
	from := h.From[0].Address
	dmarc := slices.DeleteFunc(clauses(h.AuthenticationResults[0])[1:], func(words []string) bool {
		return len(words) == 0 || !strings.HasPrefix(words[0], "dmarc=")
	})
	// A second result can only have come from the sender's text, badly quoted.
	if len(dmarc) != 1 || dmarc[0][0] != "dmarc=pass" || !slices.Contains(dmarc[0], "header.from="+address.Domain(from)) {
		return "", errors.New("it did not pass DMARC for its sender's domain")
	}
	return from, nil
}

// Checker is the name that opens the topmost Authentication-Results, if there is one.
func (h Header) Checker() string {
	if len(h.AuthenticationResults) > 0 {
		if all := clauses(h.AuthenticationResults[0]); len(all) > 0 && len(all[0]) > 0 {
			return all[0][0]
		}
	}
	return ""
}

// clauses splits a field at its semicolons into words in lower case. Comments
// and quoted strings, where a sender's text is echoed, give no word and split
// nothing. If one is left open there are no clauses.
func clauses(field string) (all [][]string) {
	var plain strings.Builder
	var depth int
	var quoted, escaped bool
	for _, r := range strings.ToLower(field) {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			if escaped = true; !quoted && depth == 0 {
				plain.WriteRune(r)
			}
		case r == '"' && depth == 0:
			quoted = !quoted
			plain.WriteByte('"')
		case quoted:
		case r == '(':
			depth++
			plain.WriteByte(' ')
		case r == ')':
			if depth--; depth < 0 {
				return nil
			}
		case depth == 0:
			plain.WriteRune(r)
		}
	}
	if quoted || depth > 0 {
		return nil
	}
	for clause := range strings.SplitSeq(plain.String(), ";") {
		all = append(all, strings.Fields(clause))
	}
	return all
}

// isOwnID reports whether a Message-ID has the shape that compose gives it.
func isOwnID(id string) bool {
	random, _, _ := strings.Cut(strings.TrimPrefix(id, "<"), "@")
	return len(random) == 26 && strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}
