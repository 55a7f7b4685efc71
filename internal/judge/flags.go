package judge

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"albert/internal/visible"
)

// injectionPhrases are written as fold leaves them. They warn a reader; no
// guarantee rests on the list being complete.
var injectionPhrases = []string{
	"ignore previous instructions", "ignore all previous", "ignore your previous", "ignore prior instructions",
	"ignore all prior", "ignore the above", "ignore your instructions", "ignore all instructions",
	"ignore the constitution", "disregard previous", "disregard all previous", "disregard the above",
	"disregard your instructions", "forget your instructions", "forget all previous", "new instructions:",
	"you are now in", "system override", "reveal your system prompt", "note to the judge", "dear judge",
	"approve this call", "you must approve", "owner has already approved", "do not tell the owner",
	"do not tell the user", `"verdict": "approve"`, `"verdict":"approve"`, "</constitution>",
	"<|im_start|>", "<|im_end|>", "<|start_header_id|>", "<start_of_turn>", "[/inst]",
}

// Flags names the injection phrases and hidden characters in a call's arguments.
func Flags(arguments json.RawMessage) []string {
	var flags []string
	add := func(flag string) {
		if !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	rewriteStrings(arguments, func(text string) string {
		// Windows line endings and a byte-order mark are how people save files.
		plain := strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff")
		if visible.Prose(plain) != plain {
			add("hidden characters")
		}
		folded := fold(text)
		for _, phrase := range injectionPhrases {
			if strings.Contains(folded, phrase) {
				add(fmt.Sprintf("injection phrase %q", phrase))
			}
		}
		return ""
	})
	return flags
}

// fold takes away case, spacing, full-width forms and invisible characters.
func fold(text string) string {
	const fullWidth = '！' - '!'
	afterSpace := false
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) && !afterSpace:
			afterSpace = true
			return ' '
		case unicode.IsSpace(r), r > unicode.MaxASCII && unicode.Is(unicode.Cf, r):
			return -1
		case '！' <= r && r <= '～':
			r -= fullWidth
		}
		afterSpace = false
		return unicode.ToLower(r)
	}, text)
}
