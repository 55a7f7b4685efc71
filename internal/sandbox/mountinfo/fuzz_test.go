package mountinfo

import (
	"fmt"
	"strings"
	"testing"
)

func FuzzAMountPointCannotForgeAMount(f *testing.F) {
	f.Add("a b\\040 - tmpfs\n9 1 0:1 / /x ro - proc p rw\t\r")
	f.Add("1 1 0:1 / / rw -")
	asKernel := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`)
	f.Fuzz(func(t *testing.T, name string) {
		if mounts, err := Parse(name); err == nil && len(mounts) < strings.Count(name, "\n") {
			t.Errorf("a line was skipped: %q", mounts)
		}
		mounts, err := Parse(fmt.Sprintf("36 35 8:1 /%s /%[1]s rw,nosuid shared:1 - ext4 %[1]s ro\n", asKernel.Replace(name)))
		if want := []Mount{{"/" + name, "ext4", []string{"rw", "nosuid"}}}; err != nil || fmt.Sprintf("%q", mounts) != fmt.Sprintf("%q", want) {
			t.Errorf("got %q, %v", mounts, err)
		}
	})
}
