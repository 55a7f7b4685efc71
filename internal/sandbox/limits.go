package sandbox

import (
	"cmp"
	"fmt"

	"albert/internal/sandbox/inside"
)

// Limits bound one sandbox. Zero takes the default.
type Limits struct {
	MemoryMB int
	// Processes counts threads too.
	Processes int
	// DiskMB covers all that is written: workspace changes and scratch files.
	DiskMB int
}

// WithDefaults fills in the limits that are not set.
func (l Limits) WithDefaults() Limits {
	return Limits{
		MemoryMB:  cmp.Or(max(l.MemoryMB, 0), 4096),
		Processes: cmp.Or(max(l.Processes, 0), 1024),
		DiskMB:    cmp.Or(max(l.DiskMB, 0), 2048),
	}
}

// MemoryPassed is the error for the memory limit.
func (l Limits) MemoryPassed() error { return &LimitError{Memory, fmt.Sprintf("%d MB", l.MemoryMB)} }

// ProcessesPassed is the error for the process limit.
func (l Limits) ProcessesPassed() error {
	return &LimitError{Processes, fmt.Sprintf("%d processes and threads", l.Processes)}
}

// DiskPassed is the error for the disk limit.
func (l Limits) DiskPassed() error {
	return &LimitError{Disk, fmt.Sprintf("%d MB or %d files", l.DiskMB, l.DiskMB*inside.FilesPerMB)}
}

// Resource is something of which a command may use only so much.
type Resource string

// The limited resources.
const (
	Time      Resource = "time"
	Memory    Resource = "memory"
	Processes Resource = "process"
	Disk      Resource = "disk"
	Output    Resource = "output"
)

// LimitError says which limit stopped a command.
type LimitError struct {
	Resource Resource
	// Limit is the amount with its unit.
	Limit string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("stopped at the %s limit of %s", e.Resource, e.Limit)
}
