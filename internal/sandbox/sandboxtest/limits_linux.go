package sandboxtest

import (
	"errors"
	"strings"
	"time"

	"albert/internal/sandbox"
)

func limitCases() []testCase {
	return []testCase{
		limitCase("time", "sleep 60", "time limit of 50ms", func(c *sandbox.Command) { c.Timeout = 50 * time.Millisecond }),
		limitCase("output", "yes", "output limit of 1000 bytes", func(c *sandbox.Command) { c.MaxOutput = 1000 }),
		limitCase("memory", "probe hold-private 80", "memory limit of 64 MB"),
		limitCase("shared memory", "probe hold-shared 80", "memory limit of 64 MB"),
		limitCase("memory of several processes", "probe hold-private 40 & probe hold-private 40", "memory limit of 64 MB"),
		limitCase("processes", "for i in $(seq 50); do sleep 60 & done; wait", "process limit of 40"),
		limitCase("disk", "head -c 3000000 /dev/zero >big", "disk limit of 2 MB"),
		limitCase("scratch disk", "head -c 3000000 /dev/zero >/tmp/big", "disk limit of 2 MB"),
		limitCase("number of files", "touch $(seq 1000)", "disk limit of 2 MB or 256 files"),
		limitCase("sparse files", "truncate -s 100G sparse", "disk limit of 2 MB"),
		{"work within the limits is left alone", func(f *fixture) {
			f.limits = smallLimits()
			f.Equal(f.sh("head -c 1000000 /dev/zero >big; for i in $(seq 20); do sleep 0.15 & done; wait; echo done"), "done")
		}},
	}
}

func smallLimits() sandbox.Limits { return sandbox.Limits{MemoryMB: 64, Processes: 40, DiskMB: 2} }

func limitCase(name, script, want string, adjust ...func(*sandbox.Command)) testCase {
	return testCase{"limit on " + name, func(f *fixture) {
		f.limits = smallLimits()
		box, command := f.create(), f.script("echo half >done; "+script, nil)
		for _, apply := range adjust {
			apply(&command)
		}
		_, stopped := box.Execute(f.Context(), command)
		_, err := box.CopyOut()
		if _, isLimit := errors.AsType[*sandbox.LimitError](err); !isLimit || !strings.Contains(err.Error(), want) {
			f.Errorf("Execute returned %v and CopyOut %v, want the %s", stopped, err, want)
		}
		if stopped != nil && !errors.Is(err, stopped) {
			f.Errorf("Execute returned %v, but CopyOut %v", stopped, err)
		}
	}}
}
