package main

import (
	"os"
	"time"
	_ "unsafe" // for go:linkname

	_ "albert/internal/clock"
)

//go:linkname uptime albert/internal/clock.uptime
var uptime func() time.Duration

//go:linkname bootID albert/internal/clock.bootID
var bootID func() string

// The machine seems to have been up for longer, by the duration in SKEW_FILE.uptime,
// and to have the boot id in SKEW_FILE.boot.
func init() {
	if id, err := os.ReadFile(os.Getenv("SKEW_FILE") + ".boot"); err == nil {
		bootID = func() string { return string(id) }
	}
	truly := uptime
	uptime = func() time.Duration {
		text, _ := os.ReadFile(os.Getenv("SKEW_FILE") + ".uptime")
		added, _ := time.ParseDuration(string(text))
		return truly() + added
	}
}
