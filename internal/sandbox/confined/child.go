package confined

import (
	"fmt"
	"os"
	"strconv"
)

const (
	processName = "albert-confined"
	// The child's exit statuses. It gives the reason on standard error.
	exitFailed     = 10
	exitUnconfined = 11
)

// Child is this process, when Run started it.
type Child struct {
	Name       string
	MemoryMB   int
	cpuSeconds int
}

// Self reports whether Run started this process.
func Self() (Child, bool) {
	if len(os.Args) != 4 || os.Args[0] != processName {
		return Child{}, false
	}
	memoryMB, _ := strconv.Atoi(os.Args[2])
	cpuSeconds, _ := strconv.Atoi(os.Args[3])
	return Child{os.Args[1], memoryMB, cpuSeconds}, true
}

// Serve confines this process, does the work, and exits. Only the work may read
// standard input.
func (c Child) Serve(work func() error) { c.serve(work, false) }

func (c Child) serve(work func() error, listens bool) {
	if err := confine(c.MemoryMB, c.cpuSeconds, listens); err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(exitUnconfined)
	}
	if err := work(); err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(exitFailed)
	}
	os.Exit(0)
}
