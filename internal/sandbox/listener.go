package sandbox

import (
	"fmt"
	"net"
)

// Listener accepts the connections that the commands in box make to port, on their own loopback.
func Listener(box Sandbox) (listener net.Listener, port int, err error) {
	socket, port, err := box.Listen()
	if err != nil {
		return nil, 0, err
	}
	defer socket.Close()
	if listener, err = net.FileListener(socket); err != nil {
		return nil, 0, fmt.Errorf("listen in the sandbox: %w", err)
	}
	return listener, port, nil
}
