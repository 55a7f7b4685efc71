package office

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxFormat is the length of the longest format that Excel takes.
const maxFormat = 255

// builtInFormat gives the ISO form for dates whose look depends on the reader's country.
func builtInFormat(id int) string {
	switch {
	case id == 14, 27 <= id && id <= 31, id == 36, 50 <= id && id <= 58:
		return "yyyy-mm-dd"
	case 37 <= id && id <= 40:
		plain := builtInFormat(3 + (id-37)/2)
		return plain + ";(" + plain + ")"
	}
	return map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
		18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss", 49: "@",
	}[id]
}

// A numberFormat has sections for positive, negative and zero values. Nil is General.
type numberFormat [][]token

// A token is literal text, or a code in lower case such as "yyyy", "[h]" or "#,##0.00".
type token struct{ literal, code string }

func parseFormat(code string) numberFormat {
	if code == "" || utf8.RuneCountInString(code) > maxFormat || strings.Contains(strings.ToLower(code), "general") {
		return nil
	}
	format := numberFormat{nil}
	for code != "" {
		if code[0] == ';' {
			format, code = append(format, nil), code[1:]
			continue
		}
		var t token
		if t, code = nextToken(code); t != (token{}) {
			format[len(format)-1] = append(format[len(format)-1], t)
		}
	}
	return format
}

func nextToken(code string) (t token, rest string) {
	_, size := utf8.DecodeRuneInString(code)
	first, rest := code[:size], code[size:]
	switch {
	case first == `"`:
		t.literal, rest, _ = strings.Cut(rest, `"`)
	case strings.ContainsAny(first, `\_*`): // an escape, or padding
		if _, size = utf8.DecodeRuneInString(rest); first == `\` {
			t.literal = rest[:size]
		}
		rest = rest[size:]
	case first == "[":
		var inside string
		inside, rest, _ = strings.Cut(rest, "]")
		if currency, ok := strings.CutPrefix(inside, "$"); ok {
			t.literal, _, _ = strings.Cut(currency, "-")
		} else if inside = strings.ToLower(inside); strings.Trim(inside, "hms") == "" || strings.ContainsAny(inside, "<>=") {
			t.code = "[" + inside + "]"
		}
	case len(code) >= 5 && strings.EqualFold(code[:5], "am/pm"):
		t.code, rest = "am/pm", code[5:]
	case strings.ContainsAny(first, "ymdhsYMDHS"):
		rest = strings.TrimLeft(code, strings.ToLower(first)+strings.ToUpper(first))
		t.code = strings.ToLower(code[:len(code)-len(rest)])
	case strings.ContainsAny(first, "0#?"), strings.HasPrefix(code, ".0"):
		rest = strings.TrimLeft(code, "0#?,.")
		t.code = code[:len(code)-len(rest)]
	case first == "%", first == "@":
		t.code = first
	default:
		t.literal = first
	}
	return t, rest
}

func (f numberFormat) has(letters string) bool {
	for i := 0; len(f) > 0 && i < len(f[0]); i++ {
		if strings.ContainsAny(f[0][i].code, letters) {
			return true
		}
	}
	return false
}

func (f numberFormat) isTime() bool { return f.has("ymdhs") }
func (f numberFormat) isText() bool { return f.has("@") }

// show gives a stored number as a spreadsheet shows it. Where that rounds the
// value or leaves it open to doubt, the exact one follows in brackets.
func (f numberFormat) show(stored string, from1904 bool) string {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	exact := general(value)
	if f.isTime() {
		if shown, ok := f.showTime(value, from1904); ok {
			return shown
		}
		return exact
	}
	if f == nil || f.has("<>=@") {
		return exact
	}
	section, sign := f[0], ""
	switch {
	case value < 0 && len(f) > 1:
		section = f[1]
	case value < 0:
		sign = "-"
	case value == 0 && len(f) > 2:
		section = f[2]
	}
	shown, whole := showNumber(section, math.Abs(value))
	switch {
	case shown == "":
		return exact
	case whole && (value >= 0 || strings.ContainsAny(sign+shown, "-(")):
		return sign + shown
	}
	return sign + shown + " (" + exact + ")"
}

// general keeps the 15 digits that spreadsheets do.
func general(value float64) string { return strconv.FormatFloat(value, 'g', 15, 64) }

// showNumber is empty for fractions, exponents and other formats of several numbers.
func showNumber(section []token, value float64) (shown string, whole bool) {
	patterns := 0
	for _, t := range section {
		if t.code == "%" {
			value *= 100
		} else if t.code != "" {
			patterns++
		}
	}
	if patterns != 1 {
		return "", false
	}
	for _, t := range section {
		switch t.code {
		case "", "%":
			shown += t.literal + t.code
		default:
			var digits string
			if digits, whole = showDigits(t.code, value); strings.ContainsAny(digits, "IN") { // Inf or NaN
				return "", false
			}
			shown += digits
		}
	}
	return strings.TrimSpace(shown), whole
}

func showDigits(pattern string, value float64) (digits string, whole bool) {
	exact := general(value)
	for ; strings.HasSuffix(pattern, ","); pattern = pattern[:len(pattern)-1] {
		value /= 1000
	}
	before, after, _ := strings.Cut(pattern, ".")
	scale := math.Pow10(len(after))
	scaled, _ := strconv.ParseFloat(general(value*scale), 64) // so that 1.005 rounds up
	value = math.Round(scaled) / scale
	integer, fraction, _ := strings.Cut(strconv.FormatFloat(value, 'f', len(after), 64), ".")
	integer = strings.TrimLeft(integer, "0")
	integer = strings.Repeat("0", max(strings.Count(before, "0")-len(integer), 0)) + integer
	for i := len(integer) - 3; i > 0 && strings.Contains(before, ","); i -= 3 {
		integer = integer[:i] + "," + integer[i:]
	}
	for len(fraction) > strings.Count(after, "0") && strings.HasSuffix(fraction, "0") {
		fraction = fraction[:len(fraction)-1]
	}
	return strings.TrimSuffix(integer+"."+fraction, "."), general(value) == exact
}
