package memory

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxTypedChars is the length above which a message counts as pasted.
const maxTypedChars = 1000

// OwnSentence looks for text in what the owner typed, latest message first, and
// gives the whole sentences that hold it. In doubt it finds nothing.
func OwnSentence(text string, said []string) (sentence string, found bool) {
	wanted := plain(text)
	for _, message := range slices.Backward(said) {
		if sentence, found = holding(ownSentences(message), wanted); found {
			return sentence, true
		}
	}
	return "", false
}

// holding gives the shortest run of sentences that has wanted in it, the latest
// of equals. One word names no sentence, unless it is all of it.
func holding(sentences []string, wanted string) (string, bool) {
	if !strings.Contains(plain(strings.Join(sentences, "")), wanted) {
		return "", false
	}
	phrase := len(words(wanted)) > 1
	for count := 1; count <= len(sentences); count++ {
		for start := len(sentences) - count; start >= 0; start-- {
			run := strings.TrimSpace(strings.Join(sentences[start:start+count], ""))
			if text := plain(run); wanted != "" && text == wanted || phrase && hasWords(text, wanted) {
				return run, true
			}
		}
	}
	return "", false
}

// hasWords is strings.Contains that cuts no word in two.
func hasWords(text, part string) bool {
	inWord := func(r rune) bool { return (unicode.IsLetter(r) || unicode.IsNumber(r)) && !unspaced(r) }
	for from := 0; ; from++ {
		at := strings.Index(text[from:], part)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(part):])
		if !inWord(before) && !inWord(after) {
			return true
		}
	}
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// pasted finds a blank line, a quoted line, a code fence or a rule.
	pasted = pattern("(?m)\\n\\s*\\n|^\\s*>|```|~~~|^\\s*[-_=]{3}")
	// opening finds a quotation mark that opens, and a colon that introduces.
	opening = pattern(`["“„«»「『` + "`" + `]|(?:^|[\s(\[])['‘‚‹]|:\s|：`)
	// shortQuote is a name or a title between quotation marks, to its closing one.
	shortQuote = pattern(`^[\s(\[]?.(?:[^\s"“”«»'‘’` + "`" + `]{1,30} ?){1,3}?["“”«»」』'‘’›` + "`" + `](?:$|[^\pL\pN])`)
	// request is what may stand before a colon that introduces the owner's own words.
	request = pattern(`(?i)(?:^|[.!?]\s+)(?:(?:please|also|and|ok),? )*` +
		`(?:remember|memori[sz]e|note|keep in mind|fyi|for the record|for later)(?: (?:this|that|these|the following|for later|please))*$`)
	// stop is the end of a sentence, if a capital follows.
	stop = pattern(`[.!?]+\s+|[。！？]+\s*`)
)

// ownSentences splits a message, and leaves out what may be someone else's: all
// of one that looks pasted, and everything from a quotation or a colon on, since
// nothing tells where that ends.
func ownSentences(message string) (sentences []string) {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
	if utf8.RuneCountInString(message) > maxTypedChars || pasted().MatchString(message) {
		return nil
	}
	own, start := ownPart(message), 0
	for _, at := range stop().FindAllStringIndex(message, -1) {
		if at[1] <= own && endsSentence(message[start:at[0]], message[at[0]:at[1]], message[at[1]:]) {
			sentences, start = append(sentences, message[start:at[1]]), at[1]
		}
	}
	if own == len(message) && start < own {
		sentences = append(sentences, message[start:])
	}
	return sentences
}

// ownPart gives where the first words that may be someone else's begin.
func ownPart(message string) int {
	for from := 0; ; {
		at := opening().FindStringIndex(message[from:])
		if at == nil {
			return len(message)
		}
		start, end := from+at[0], from+at[1]
		if mark := message[start:end]; mark[0] == ':' || mark == "：" {
			if !request().MatchString(message[:start]) {
				return start
			}
			from = end
		} else if quote := shortQuote().FindString(message[start:]); quote != "" {
			from = start + len(strings.TrimRight(quote, ": "))
		} else {
			return start
		}
	}
}

// abbreviations end in a full stop and are often followed by a capital.
const abbreviations = " mrs prof rev gen sgt capt dept inc ltd corp etc approx esp incl excl bzw mme mlle sra dra "

// endsSentence errs towards no: joining two sentences loses nothing, and
// splitting one could cut off its "not".
func endsSentence(before, mark, after string) bool {
	if strings.Count(before, "(") > strings.Count(before, ")") || strings.HasPrefix(mark, "..") {
		return false
	}
	if next, _ := utf8.DecodeRuneInString(after); !unicode.IsLetter(next) || unicode.IsLower(next) {
		return false
	}
	if mark[0] != '.' {
		return true
	}
	last := strings.ToLower(before[strings.LastIndexAny(before, " \t\n.")+1:])
	return utf8.RuneCountInString(last) > 2 && !strings.Contains(abbreviations, " "+last+" ")
}
