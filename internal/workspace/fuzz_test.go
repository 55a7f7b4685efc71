package workspace

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// A rule that matched too much would count the owner's files as spare.
func FuzzAnEscapedIgnoreRuleMatchesOnlyItsName(f *testing.F) {
	f.Add("a{b,c}", "ab")
	f.Add("!#[x]*? ", "x")
	f.Add(`a\`, "a")
	f.Fuzz(func(t *testing.T, name, other string) {
		if name == "" || !utf8.ValidString(name) || !utf8.ValidString(other) || strings.ContainsAny(name+other, "/\r\n\ufeff") {
			return
		}
		for _, special := range []string{`\*?[!# `, `\*?[]!# {},`} {
			var line strings.Builder
			for _, r := range name {
				if strings.ContainsRune(special, r) {
					line.WriteByte('\\')
				}
				line.WriteRune(r)
			}
			rules := parseIgnore("/top", "\ufeff# note\r\n"+line.String()+"  \r\n")
			if len(rules) != 1 || rules[0].negated || !rules[0].matches("/top/"+name, name, false) || rules[0].matches("/top/"+other, other, false) != (other == name) {
				t.Errorf("%q gave %+v", &line, rules)
			}
		}
	})
}
