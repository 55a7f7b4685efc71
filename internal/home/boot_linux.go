package home

import (
	"os"
	"strings"
)

// BootID changes whenever the machine starts. It is empty if the system does not tell.
func BootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}
