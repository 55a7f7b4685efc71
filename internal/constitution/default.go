package constitution

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed default.md
var defaultText string

// endOfSites closes the block of trusted sites in the default text.
const endOfSites = "```\n\n## Test cases"

// Default is the constitution that a new owner starts with. Parse reports a
// trusted site that is not HOST or HOST:PORT.
func Default(trustedSites ...string) []byte {
	var sites strings.Builder
	for _, host := range trustedSites {
		fmt.Fprintf(&sites, "\n[[site]]\nhost = %q\nmay_receive_data = false\n", host)
	}
	return []byte(strings.Replace(defaultText, endOfSites, sites.String()+endOfSites, 1))
}
