// Package wording helps messages for the owner read well.
package wording

import (
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// Count writes a count with its thousands set apart.
func Count(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Plural counts a regular noun: "1 file", "1,200 files".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Because joins a statement to its cause, which is a sentence or a clause.
func Because(statement, cause string) string {
	if first, _ := utf8.DecodeRuneInString(cause); unicode.IsUpper(first) {
		return statement + ". " + cause
	}
	return statement + ": " + cause
}

// Size writes a number of bytes. A kB has 1,024, as in every limit.
func Size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	value, units := float64(bytes)/1024, "kMGTPE"
	for ; value >= 1023.95; units = units[1:] {
		value /= 1024
	}
	return fmt.Sprintf("%.1f %cB", value, units[0])
}
