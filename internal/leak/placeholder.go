package leak

import (
	"slices"
	"strings"
)

// random reports whether value could have been generated, not typed as an example.
func random(value string) bool {
	if placeholder(value) {
		return false
	}
	var seen [256]bool
	distinct, longestWord, word := 0, 0, 0
	for i := range len(value) {
		if !seen[value[i]] {
			seen[value[i]] = true
			distinct++
		}
		if word++; !alphanumeric(value[i]) {
			word = 0
		}
		longestWord = max(longestWord, word)
	}
	// Names such as a-long-css-class have only short words.
	return distinct >= 8 && (longestWord >= 12 || classes(value) == 3)
}

// placeholder reports whether value holds what people type in place of a secret.
// The words are long enough to be rare in a random string.
func placeholder(value string) bool {
	folded := strings.ToLower(value)
	return slices.ContainsFunc([]string{
		"example", "sample", "placeholder", "redacted", "changeme", "dummy", "your_", "your-", "yourkey",
		"fake_", "fake-", "xxxxx", "0000000", "1234567", "abcdefg", "*****",
		"eby8vdm02xnocqfl", // starts the fixed key of the Azure storage emulator
	}, func(word string) bool { return strings.Contains(folded, word) })
}

// classes counts how many of digits, capitals and small letters value has.
func classes(value string) (count int) {
	for _, class := range []alphabet{digit, upper, lower} {
		if slices.ContainsFunc([]byte(value), class) {
			count++
		}
	}
	return count
}

func realPassword(password string) bool {
	folded := strings.ToLower(password)
	variable := strings.HasPrefix(password, "$") || strings.HasSuffix(password, "%")
	named := slices.ContainsFunc([]string{"pass", "sword", "pwd", "secret", "s3cr", "token", "test"}, func(word string) bool {
		return strings.Contains(folded, word)
	})
	return len(password) >= 8 && classes(password) >= 2 && !variable && !named && !placeholder(password)
}

// realHost leaves out development machines and the names reserved for examples.
func realHost(host string) bool {
	host = "." + strings.ToLower(strings.TrimRight(host, "."))
	return strings.Count(host, ".") > 1 && !strings.HasPrefix(host, ".127.") &&
		!slices.ContainsFunc([]string{".example.com", ".example.org", ".example.net", ".example", ".invalid", ".localhost", ".0.0.0.0"},
			func(suffix string) bool { return strings.HasSuffix(host, suffix) })
}
