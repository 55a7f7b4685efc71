package mail

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/emersion/go-imap/v2"
)

const maxQueryBytes = 500

// parseQuery makes criteria that every term must meet.
func parseQuery(query string) (criteria imap.SearchCriteria, err error) {
	if len(query) > maxQueryBytes {
		return criteria, fmt.Errorf("the query is over %d bytes; use a few words", maxQueryBytes)
	}
	inQuotes := false
	for _, term := range strings.FieldsFunc(query, func(r rune) bool {
		inQuotes = inQuotes != (r == '"')
		return unicode.IsControl(r) || unicode.IsSpace(r) && !inQuotes
	}) {
		term = strings.ReplaceAll(term, `"`, "")
		key, value, _ := strings.Cut(term, ":")
		switch key = strings.ToLower(key); {
		case term == "":
		case strings.EqualFold(term, "is:unread"):
			criteria.NotFlag = []imap.Flag{imap.FlagSeen}
		case value != "" && (key == "from" || key == "to" || key == "cc" || key == "subject"):
			criteria.Header = append(criteria.Header, imap.SearchCriteriaHeaderField{Key: key, Value: value})
		case value != "" && (key == "since" || key == "after"):
			criteria.Since, err = time.Parse(time.DateOnly, value)
		case value != "" && key == "before":
			criteria.Before, err = time.Parse(time.DateOnly, value)
		case value != "" && isWebmailOperator(key):
			// As text it would match nothing, and the owner would hear that there is no such mail.
			return criteria, fmt.Errorf("a query has no %s:; use words, from:, to:, cc:, subject:, since:, before: and is:unread, "+
				"and give a folder apart from the query", key)
		default:
			criteria.Text = append(criteria.Text, term)
		}
		if err != nil {
			return criteria, fmt.Errorf("write the date as %s:2027-01-31", key)
		}
	}
	return criteria, nil
}

func isWebmailOperator(key string) bool {
	return slices.Contains([]string{"is", "in", "has", "label", "category", "filename", "newer_than", "older_than", "larger", "smaller"}, key)
}
