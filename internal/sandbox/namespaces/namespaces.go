// Package namespaces is the Linux back end: every sandbox is a guest process in
// namespaces of its own, which sees the host's folders through overlays.
package namespaces

import (
	"fmt"
	"strings"
)

const name = "namespaces"

// AppArmorProfile lets binary, and nothing else, use user namespaces on systems
// that restrict them. The path must be absolute, with its links resolved.
func AppArmorProfile(binary string) string {
	var pattern strings.Builder
	for _, b := range []byte(binary) {
		switch {
		case strings.IndexByte(`\"*?[]{}^@`, b) >= 0:
			pattern.WriteString(`\` + string(rune(b)))
		case b < ' ':
			fmt.Fprintf(&pattern, `\%03o`, b)
		default:
			pattern.WriteByte(b)
		}
	}
	return `# Lets Albert make the user namespaces that its sandbox is built from.
abi <abi/4.0>,
include <tunables/global>

profile albert "` + pattern.String() + `" flags=(unconfined) {
  userns,

  include if exists <local/albert>
}
`
}
