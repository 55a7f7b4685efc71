// Package mountinfo reads Linux's table of mounts.
package mountinfo

import (
	"fmt"
	"slices"
	"strings"
)

// Mount is one line of /proc/self/mountinfo.
type Mount struct {
	Point, Type string
	Options     []string
}

// Parse returns the mounts in the order in which they were made.
func Parse(table string) ([]Mount, error) {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	var mounts []Mount
	for line := range strings.Lines(table) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		dash := slices.Index(fields, "-")
		if dash < 6 || dash+1 == len(fields) {
			return nil, fmt.Errorf("malformed line in the mount table: %q", line)
		}
		mounts = append(mounts, Mount{
			Point:   unescape.Replace(fields[4]),
			Type:    fields[dash+1],
			Options: strings.Split(fields[5], ","),
		})
	}
	return mounts, nil
}
