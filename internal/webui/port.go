package webui

import (
	"errors"
	"net"
	"strconv"

	"golang.org/x/net/netutil"

	"albert/api"
	"albert/internal/server"
)

// maxConnections keeps another user of the machine from using up Albert's file descriptors.
const maxConnections = 256

func bind(port int) (net.Listener, error) {
	return net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
}

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

// Reserve gives every origin at which the UI can be served while web.port is
// configured, so that the agent can be kept from them. For 0 it takes a free port now.
func (u *UI) Reserve(configured int) (origins []string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.service != nil {
		origins = append(origins, originAt(u.port))
	}
	if configured != 0 {
		return append(origins, originAt(configured))
	}
	if u.service == nil && u.spare == nil {
		u.spare, _ = bind(0) // without it only the UI fails, and Listen says so
	}
	if u.spare != nil {
		origins = append(origins, originAt(portOf(u.spare)))
	}
	return origins
}

// Listen serves the configured or reserved port, unless it is served, and gives the UI's origin.
func (u *UI) Listen() (origin string, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if wanted := u.settings.Port; u.service == nil || wanted != 0 && wanted != u.port {
		listener, err := u.take(wanted)
		if err != nil {
			return "", err
		}
		u.closePort()
		u.port = portOf(listener)
		u.service = server.Serve(netutil.LimitListener(listener, maxConnections), u.handler(u.port))
	}
	return originAt(u.port), nil
}

func (u *UI) take(port int) (net.Listener, error) {
	if port != 0 {
		listener, err := bind(port)
		if err != nil {
			return nil, api.Conflict("the web UI cannot use port %d (%v); end the program that has it, or choose another with `albert init --web-port N`", port, errors.Unwrap(err))
		}
		return listener, nil
	}
	spare := u.spare
	if spare == nil {
		return nil, api.Conflict("the web UI found no free port on 127.0.0.1; check that loopback is up, and start Albert again")
	}
	u.spare = nil
	return spare, nil
}

// Listening reports whether a port is served.
func (u *UI) Listening() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.service != nil
}

// Close closes the port. Detach first, so that requests under way can finish.
func (u *UI) Close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.closePort()
}

func (u *UI) closePort() {
	if u.service != nil {
		u.service.Abort()
	}
	if u.spare != nil {
		_ = u.spare.Close() // nothing was written to it
	}
	u.service, u.spare = nil, nil
}
