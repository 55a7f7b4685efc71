package layer

import "strings"

// Fold spells a name as a Mac's disks compare it with ASCII names: ".vſcode"
// and ".proﬁle" are the usual files there, and HFS+ skips some invisible marks.
func Fold(name string) string {
	name = strings.ToLower(name)
	if !strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) {
		return name
	}
	var folded strings.Builder
	for _, r := range name {
		switch {
		case r == 'ſ':
			folded.WriteByte('s')
		case r == 'ß':
			folded.WriteString("ss")
		case 'ﬀ' <= r && r <= 'ﬆ':
			folded.WriteString([]string{"ff", "fi", "fl", "ffi", "ffl", "st", "st"}[r-'ﬀ'])
		case 0x200c <= r && r <= 0x200f, 0x202a <= r && r <= 0x202e, 0x206a <= r && r <= 0x206f, r == 0xfeff:
		default:
			folded.WriteRune(r)
		}
	}
	return folded.String()
}
