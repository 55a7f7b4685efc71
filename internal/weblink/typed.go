package weblink

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	openers = `([{'*_~`
	closers = `)]}'*_~.,;:!?`
	// maxClosers bounds the readings of one word.
	maxClosers = 6
)

// fileEndings are top-level domains too, but a bare "setup.py" is no link.
var fileEndings = []string{".md", ".py", ".sh", ".rs", ".pl", ".pm", ".ps", ".so", ".cc", ".tf", ".mk", ".ml", ".am", ".ac", ".in", ".zip", ".mov", ".java", ".pub"}

// Typed reports whether the owner typed exactly this link, whatever brackets
// and punctuation stand round it. With no scheme it stands for http and https.
func Typed(said []string, link Link) bool {
	for _, message := range said {
		// These part a Markdown link's text from its target, and links in a list.
		message = strings.NewReplacer("](", " ", ",http", " http", ";http", " http").Replace(message)
		for word := range strings.FieldsFuncSeq(message, partsLinks) {
			if len(word) <= 2*maxLinkBytes && strings.ContainsAny(word, ".:") && spells(word, link) {
				return true
			}
		}
	}
	return false
}

func partsLinks(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' || strings.ContainsRune("<>\"`", r)
	}
	// Dashes and apostrophes are in the addresses of many articles.
	return unicode.IsSpace(r) || unicode.IsPunct(r) && !strings.ContainsRune("–’·・", r)
}

func spells(word string, link Link) bool {
	word = withoutLead(word)
	for range maxClosers {
		if means(word, link) {
			return true
		}
		if word == "" || !strings.Contains(closers, word[len(word)-1:]) {
			break
		}
		word = word[:len(word)-1]
	}
	return false
}

// withoutLead drops what stands before a link, as in "(see:https://…". A URL
// inside another one was not typed as a link of its own.
func withoutLead(word string) string {
	if lead, _, found := strings.Cut(word, "://"); found && !strings.ContainsAny(lead, "/?") {
		for _, scheme := range []string{"http", "https"} {
			if at := len(lead) - len(scheme); at >= 0 && strings.EqualFold(lead[at:], scheme) {
				return word[at:]
			}
		}
	}
	if strings.HasPrefix(word, "[::") {
		return word
	}
	return strings.TrimLeft(word, openers)
}

func means(text string, link Link) bool {
	if !HasScheme(text) {
		if !looksLikeLink(text) {
			return false
		}
		text = link.url.Scheme + "://" + text
	}
	typed, err := Parse(text)
	return err == nil && typed.String() == link.String()
}

// looksLikeLink tells a link without a scheme from a word or a file's name.
func looksLikeLink(text string) bool {
	host, _, hasPath := strings.Cut(strings.ToLower(strings.TrimRight(text, closers)), "/")
	name, _, _ := strings.Cut(host, ":")
	if name == "localhost" || strings.HasPrefix(host, "[") {
		return true
	}
	isFile := slices.Contains(fileEndings, path.Ext(name)) && !hasPath && !strings.HasPrefix(name, "www.")
	return strings.Contains(name, ".") && !isFile
}
