package office

import (
	"errors"
	"slices"
	"strings"
)

// A term is a run of a formula: a reference, a name, a number, or a function before its "(".
type term struct {
	// sheet is what stood before a "!", with its quotes.
	sheet, text string
	called      bool
}

// mapTerms replaces the text of each term. It also reports whether the
// formula's quotes and brackets pair up.
func mapTerms(formula string, replace func(term) string) (mapped string, paired bool) {
	var out strings.Builder
	depth, sheet := 0, ""
	paired = true
	for rest := formula; rest != ""; {
		length, closed := termLength(rest)
		text := rest[:max(length, 1)]
		if first, _, ranged := strings.Cut(text, ":"); ranged && first != "" && sheet != "" && strings.HasPrefix(rest[len(text):], "!") {
			text = first // of S!A1:S!B2
		}
		rest, paired = rest[len(text):], paired && closed && depth >= 0
		if length == 0 && text != "!" {
			sheet = "" // nothing follows the "!" of #REF!
		}
		switch {
		case text == "(":
			depth++
		case text == ")":
			depth--
		case length == 0, text[0] == '"':
		case strings.HasPrefix(rest, "!"):
			sheet = text
		default:
			text, sheet = replace(term{sheet, text, strings.HasPrefix(rest, "(")}), ""
		}
		out.WriteString(text)
	}
	return out.String(), paired && depth == 0
}

// termLength measures the term or string that text starts with.
func termLength(text string) (length int, closed bool) {
	var quote byte
	brackets := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '[':
			brackets++
		case brackets > 0 && c == ']':
			brackets--
		case brackets > 0 && c == '\'':
			i++ // in a column's name it escapes the next character
		case brackets > 0:
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte("+-*/^&=<>%(){},;!@ \r\n\t", c) >= 0:
			return i, true
		}
	}
	return len(text), quote == 0 && brackets == 0
}

// shift gives the formula that copying it this far would.
func shift(formula string, rows, columns int) string {
	shifted, _ := mapTerms(formula, func(t term) string {
		if strings.Contains(t.text, "[") {
			return t.text
		}
		// One end of a range may be a name or a function, as in A1:INDEX(B:B,5).
		_, isArea := parseCorners(t.text)
		ends := strings.Split(t.text, ":")
		for i, end := range ends {
			c, ok := parseCorner(end)
			if called := t.called && i == len(ends)-1; ok && !called && (isArea || c.row > 0 && c.column > 0) {
				ends[i] = c.moved(rows, columns)
			}
		}
		return strings.Join(ends, ":")
	})
	return shifted
}

// newerFunctions are stored with a prefix, without which Excel does not know them.
const newerFunctions = "CONCAT DAYS IFNA IFS ISOWEEKNUM MAXIFS MINIFS NUMBERVALUE PERCENTILE.EXC PERCENTILE.INC QUARTILE.EXC " +
	"QUARTILE.INC RANK.AVG RANK.EQ STDEV.P STDEV.S SWITCH TEXTAFTER TEXTBEFORE TEXTJOIN VAR.P VAR.S XLOOKUP XMATCH XOR"

// storedFormula turns a formula as typed, less its "=", into the file's form.
func storedFormula(typed string) (string, error) {
	stored, paired := mapTerms(typed, func(t term) string {
		if name := strings.ToUpper(t.text); t.called && slices.Contains(strings.Fields(newerFunctions), name) {
			return "_xlfn." + name
		}
		return t.text
	})
	if last := strings.TrimSpace(stored); !paired || last == "" || strings.ContainsAny(last[len(last)-1:], "+-*/^&=<>,") {
		return "", errors.New("the formula is incomplete; check its brackets and quotes, or start text with '")
	}
	return stored, nil
}
