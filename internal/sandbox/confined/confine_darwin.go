package confined

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/libsystem"
)

// prepareChild keeps descriptors that this process inherited from reaching the
// child, and names the binary.
func prepareChild() (binary string, err error) {
	if err := libsystem.KeepDescriptors(); err != nil {
		return "", err
	}
	return os.Executable()
}

// confine leaves this process the descriptors that it has. One that listens
// may also take connections.
func confine(_, cpuSeconds int, listens bool) error {
	for resource, limit := range map[int]int{unix.RLIMIT_CPU: cpuSeconds, unix.RLIMIT_CORE: 0} {
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: uint64(limit), Max: uint64(limit)}); err != nil {
			return fmt.Errorf("set a resource limit: %w", err)
		}
	}
	profile := libsystem.DenyAll + `(allow signal (target self)) (allow sysctl-read (sysctl-name-prefix "hw."))`
	if listens {
		profile += `(allow network-inbound (local tcp "*:*"))`
	}
	if err := libsystem.Confine(profile); err != nil {
		return err
	}
	if _, err := unix.Open("/", unix.O_RDONLY, 0); !errors.Is(err, unix.EPERM) {
		return errors.New("the Seatbelt profile did not take hold")
	}
	return nil
}

// limitMemory measures the child from outside, until stop is called: macOS has
// no ceiling on memory that can be relied on.
func limitMemory(child *os.Process, memoryMB int) (stop func()) {
	const runtimeHeadroom, interval = 1 << 30, 40 * time.Millisecond
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(interval):
				if _, bytes := libsystem.Usage(child.Pid); bytes > int64(memoryMB)<<20+runtimeHeadroom {
					_ = child.Kill()
				}
			}
		}
	}()
	return func() { close(done) }
}
