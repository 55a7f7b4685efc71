package constitution

import (
	"fmt"
	"strconv"
	"strings"

	"albert/internal/gate"
)

// DraftRule writes a block that lets a tool send to exactly these destinations
// unasked. It gives "" if a rule would read any of them more widely.
func DraftRule(tool string, destinations []string) string {
	var quoted []string
	for _, destination := range destinations {
		if _, err := gate.ParseAddress(destination); err != nil || strings.ContainsFunc(destination, unfitForDraft) {
			return ""
		}
		quoted = append(quoted, strconv.Quote(destination))
	}
	if len(quoted) == 0 {
		return ""
	}
	return fmt.Sprintf("\n```toml\n[[rule]]\nname = %q\nverdict = \"allow\"\ntool = %q\ndestination = [%s]\n"+
		"even_if_untrusted = false         # true: also after it has read files, pages or mail\n```\n",
		"always "+tool+" to "+strings.Join(destinations, ", "), tool, strings.Join(quoted, ", "))
}

func unfitForDraft(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("*`\"\\", r) }
