package seatbelt

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const killPatience = 10 * time.Second

// family is all the processes of one call. macOS has no PID namespace, and a
// process can leave its group and its session, but not its profile.
type family struct {
	kernel kernel
	call   call
}

func (f family) members() ([]int, error) {
	pids, err := f.kernel.processes()
	return slices.DeleteFunc(pids, func(pid int) bool { return !f.kernel.inside(pid, f.call) }), err
}

// kill returns nil once no member is left. A process that keeps forking and
// exiting is gone before it is asked about, but leaves a new number in each
// list. So the last pass must find neither a member nor a newcomer.
func (f family) kill() error {
	var before []int
	for deadline := time.Now().Add(killPatience); time.Now().Before(deadline); {
		pids, err := f.kernel.processes()
		if err != nil {
			return fmt.Errorf("list the command's processes: %w", err)
		}
		slices.Sort(pids)
		settled := true
		for _, pid := range slices.Backward(pids) {
			if _, known := slices.BinarySearch(before, pid); !known {
				settled = false
			}
			if f.kernel.inside(pid, f.call) {
				settled = false
				_ = unix.Kill(pid, unix.SIGKILL) // the next pass tells
			}
		}
		if settled {
			return nil
		}
		before = pids
	}
	return errors.New("some of the command's processes may still be running, in their sandbox")
}
