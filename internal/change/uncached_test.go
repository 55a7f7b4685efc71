package change

import (
	"strings"
	"testing"
)

func TestAContentPastTheCacheWindowComesBackWhole(t *testing.T) {
	f := newFixture(t, "a", "z")
	large := strings.Repeat("a line of a log\n", cacheWindow/16) + "and a little more"
	f.put("large", large)
	f.apply(f.remove("a"), f.remove("large"), f.remove("z"))
	f.undo("")
	f.equal([]any{f.get("a"), f.get("large") == large, f.get("z")}, []any{"old a\n", true, "old z\n"})
}
