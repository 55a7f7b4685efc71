package vmguest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// openChannel returns the stream to the host. Each kind calls announce as soon
// as a copy of the machine could be reached.
func openChannel(kind string) (io.ReadWriteCloser, error) {
	switch kind {
	case "serial":
		return openSerial()
	case "vsock":
		return openVsock()
	}
	return nil, fmt.Errorf("unknown kind %q", kind)
}

// openSerial opens the one virtio-serial port, which the kernel adds in the
// background. The monitor limits how long a boot may take.
func openSerial() (io.ReadWriteCloser, error) {
	for ; ; time.Sleep(5 * time.Millisecond) {
		names, _ := filepath.Glob("/dev/vport*") // the pattern is well formed
		if len(names) == 0 {
			continue
		}
		port, err := os.OpenFile(names[0], os.O_RDWR, 0)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		// Until the kernel has heard that the host is there, a read would end the
		// stream. A write waits for that; the monitor discards the byte.
		if _, err := port.Write([]byte{0}); err != nil {
			return nil, err
		}
		announce()
		return port, nil
	}
}
