package office

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// spelledRun matches UTF-16 code units that a workbook has spelt out.
var spelledRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`) })

// storedText spells out the characters that XML cannot hold, and what could begin such a spelling.
func storedText(text string) string {
	var out strings.Builder
	for at, r := range text {
		if r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff || beginsSpelling(text[at:]) {
			fmt.Fprintf(&out, "_x%04X_", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// beginsSpelling does not look for the closing "_", which the next spelling could supply.
func beginsSpelling(text string) bool {
	return len(text) > len("_x0000") && text[:2] == "_x" && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == ""
}

// plainText undoes storedText.
func plainText(stored string) string {
	if !strings.Contains(stored, "_x") {
		return stored
	}
	return spelledRun().ReplaceAllStringFunc(stored, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
