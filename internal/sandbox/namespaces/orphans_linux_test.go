package namespaces

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"albert/internal/guest"
	"albert/internal/home/hometest"
)

func TestAGuestWithAnotherParentIsAnOrphan(t *testing.T) {
	proc := t.TempDir()
	for pid, process := range map[string][3]string{
		"1": {"init", "0", "init"}, "10": {"albert", "1", "albert"}, "11": {guest.Name, "10", "albert"},
		"12": {guest.Name, "1", "albert"}, "13": {guest.Name, "99", "albert"},
	} {
		dir, binary := filepath.Join(proc, pid), filepath.Join(proc, process[2])
		hometest.Must(t, os.Mkdir(dir, 0o700))
		hometest.Must(t, os.WriteFile(binary, nil, 0o600))
		hometest.Must(t, os.Symlink(binary, dir+"/exe"))
		hometest.Must(t, os.WriteFile(dir+"/cmdline", []byte(process[0]+"\x00"), 0o600))
		hometest.Must(t, os.WriteFile(dir+"/status", []byte("Name:\texe\nPPid:\t"+process[1]+"\n"), 0o600))
	}
	if got := orphansIn(proc); !slices.Equal(got, []int{12, 13}) {
		t.Errorf("got %v", got)
	}
}
