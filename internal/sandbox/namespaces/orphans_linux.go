package namespaces

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"albert/internal/guest"
)

// Orphans lists the owner's guests that have outlived the process that started
// them. A guest ends by itself when that one does, so each of these is stuck.
func Orphans() []int { return orphansIn("/proc") }

func orphansIn(proc string) (orphans []int) {
	entries, _ := os.ReadDir(proc) // with no /proc there are no guests
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		dir := filepath.Join(proc, entry.Name())
		if command, _ := os.ReadFile(dir + "/cmdline"); string(command) != guest.Name+"\x00" {
			continue
		}
		status, _ := os.ReadFile(dir + "/status")
		_, parent, _ := strings.Cut(string(status), "\nPPid:\t")
		parent, _, _ = strings.Cut(parent, "\n")
		// A guest runs its parent's binary. Another user's cannot be looked at.
		theirs, err := os.Stat(filepath.Join(proc, parent, "exe"))
		if own, gone := os.Stat(dir + "/exe"); gone == nil && (err != nil || !os.SameFile(own, theirs)) {
			orphans = append(orphans, pid)
		}
	}
	return orphans
}
