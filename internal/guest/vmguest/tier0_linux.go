package vmguest

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox/javascript"
	"albert/internal/sandbox/vm/tier0"
)

// The drives that follow the root in the Tier 0 profile.
const inputDrive, outputDrive = "/dev/vdb", "/dev/vdc"

// serveTier0 runs the one script of a machine that has drives and no stream.
// The script is confined here as it would be on the host.
func serveTier0() error {
	if err := awaitJob(); err != nil {
		return err
	}
	outcome, err := runJob()
	result := tier0.Result{Outcome: outcome}
	if err != nil {
		result.Error = err.Error()
	}
	output, err := os.OpenFile(outputDrive, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(tier0.Write(output, result), output.Sync(), output.Close())
}

// awaitJob returns in a restored machine, whose input drive is no longer blank.
// Nothing tells the kernel of that, so it reads past the page cache.
func awaitJob() error {
	input, err := os.OpenFile(inputDrive, os.O_RDONLY|unix.O_DIRECT, 0)
	if err != nil {
		return err
	}
	defer input.Close()
	aligned, err := unix.Mmap(-1, 0, tier0.HeaderBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	for announce(); ; time.Sleep(time.Millisecond) {
		if _, err := input.ReadAt(aligned, 0); err != nil || tier0.Written(aligned) {
			return err
		}
	}
}

func runJob() (javascript.Outcome, error) {
	input, err := os.Open(inputDrive)
	if err != nil {
		return javascript.Outcome{}, err
	}
	defer input.Close()
	var job tier0.Job
	if err := tier0.Read(input, tier0.DriveBytes, &job); err != nil {
		return javascript.Outcome{}, err
	}
	if err := errors.Join(renew(job.Seed, job.Now), setZone(job)); err != nil {
		return javascript.Outcome{}, err
	}
	return javascript.Run(context.Background(), job.Code, job.Limits)
}

func setZone(job tier0.Job) error {
	const zoneFile = "/tmp/zone"
	if job.Zone == nil {
		return os.Setenv("TZ", job.TZ)
	}
	return errors.Join(os.WriteFile(zoneFile, job.Zone, 0o600), os.Setenv("TZ", zoneFile))
}
