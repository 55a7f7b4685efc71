//go:build !linux

package quarantine

import (
	"errors"
	"net"
)

func peerUser(net.Conn) (uint32, error) {
	return 0, errors.New("it runs only on Linux")
}
