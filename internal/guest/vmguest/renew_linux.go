package vmguest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// renew ends what a restored machine has in common with its snapshot's other copies.
func renew(entropy []byte, now time.Time) error {
	if err := reseed(entropy); err != nil {
		return fmt.Errorf("reseed the random generator: %w", err)
	}
	spec := unix.NsecToTimespec(now.UnixNano())
	if err := unix.ClockSettime(unix.CLOCK_REALTIME, &spec); err != nil {
		return fmt.Errorf("set the clock: %w", err)
	}
	return nil
}

// reseed needs both steps: what is added to the pool reaches the generator only at its next reseeding.
func reseed(entropy []byte) error {
	if len(entropy) < 32 {
		return errors.New("the host sent too little entropy")
	}
	random, err := os.Open("/dev/urandom")
	if err != nil {
		return err
	}
	defer random.Close()
	pool := binary.NativeEndian.AppendUint32(nil, uint32(8*len(entropy))) // struct rand_pool_info
	pool = append(binary.NativeEndian.AppendUint32(pool, uint32(len(entropy))), entropy...)
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, random.Fd(), unix.RNDADDENTROPY, uintptr(unsafe.Pointer(&pool[0]))); errno != 0 {
		return errno
	}
	return unix.IoctlSetInt(int(random.Fd()), unix.RNDRESEEDCRNG, 0)
}
