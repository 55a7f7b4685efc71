package main

import (
	"os"
	"time"
	_ "unsafe" // for go:linkname

	_ "albert/internal/clock"
)

//go:linkname uptime albert/internal/clock.uptime
var uptime func() time.Duration

// The machine seems to have been up for longer, by the duration in SKEW_FILE.uptime.
func init() {
	truly := uptime
	uptime = func() time.Duration {
		text, _ := os.ReadFile(os.Getenv("SKEW_FILE") + ".uptime")
		added, _ := time.ParseDuration(string(text))
		return truly() + added
	}
}
