package firecracker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"albert/internal/sandbox/javascript"
	"albert/internal/sandbox/vm/tier0"
)

// RunScript runs code in a new machine that has the Tier 0 profile.
func (m *Monitor) RunScript(ctx context.Context, code string, limits javascript.Limits) (javascript.Outcome, error) {
	want, err := tier0Profile()
	if err != nil {
		return javascript.Outcome{}, err
	}
	if most := want.Config.Machine.MemoryMB / 3; limits.MemoryMB > most || limits.OutputBytes > tier0.MaxOutputBytes {
		return javascript.Outcome{}, fmt.Errorf("a Tier 0 machine has room for %d MB of memory and %d bytes of output", most, tier0.MaxOutputBytes)
	}
	var output *os.File
	defer func() { _ = output.Close() }() // harmless on nil
	p, err := m.restore(ctx, m.scripts, want, func(f folder) (err error) {
		if output, err = f.create(outputFile, tier0.DriveBytes); err != nil {
			return err
		}
		return writeJob(f, code, limits)
	}, nil)
	if err != nil {
		return javascript.Outcome{}, err
	}
	defer p.Close()
	// The guest keeps the time limit itself, and then resets, which ends Firecracker.
	select {
	case <-p.Gone():
	case <-ctx.Done():
		return javascript.Outcome{}, context.Cause(ctx)
	case <-time.After(limits.Time + m.grace):
		return javascript.Outcome{}, fmt.Errorf("the script's machine hung, and was killed %v after its time limit", m.grace)
	}
	outcome, err := tier0.ReadResult(output, limits)
	if errors.Is(err, tier0.ErrEmpty) {
		err = p.Fail(err)
	}
	return outcome, err
}

func writeJob(f folder, code string, limits javascript.Limits) error {
	input, err := f.create(inputFile, tier0.DriveBytes)
	if err != nil {
		return err
	}
	job := tier0.Job{Code: code, Limits: limits, Seed: make([]byte, 32), Now: time.Now()}
	_, _ = rand.Read(job.Seed) // never fails
	job.Zone, job.TZ = timeZone()
	return errors.Join(tier0.Write(input, job), input.Close())
}

// timeZone returns the file that describes the local time zone, or else the rule in $TZ.
func timeZone() (file []byte, rule string) {
	rule, set := os.LookupEnv("TZ")
	path := strings.TrimPrefix(rule, ":")
	if !set {
		path = "/etc/localtime"
	} else if !filepath.IsAbs(path) {
		path = filepath.Join("/usr/share/zoneinfo", path)
	}
	if file, err := os.ReadFile(path); err == nil && strings.HasPrefix(string(file), "TZif") {
		return file, ""
	}
	return nil, cmp.Or(rule, "UTC0")
}
