// Package edge takes webhooks in a confined process, so that the HTTP which
// strangers send is never parsed next to a secret. That process can open no
// file and dial nothing. It decides nothing either: it passes each request on.
package edge

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"time"

	"albert/internal/sandbox/confined"
)

const (
	childName = "edge"
	// maxBodyBytes is above the 3 MB that WhatsApp may send.
	maxBodyBytes   = 4 << 20
	maxHeaderBytes = 16 << 10
)

// Request is what arrived. The edge process could have made all of it up.
type Request struct {
	Method, Query string
	// Proof is the header that holds the signature or the token.
	Proof string
	Body  []byte
}

// Handler answers a request with a status and a body.
type Handler func(Request) (status int, body string)

// Serve has an edge process take requests at an address, until ctx or that
// process ends. It calls ready once the address is bound.
func Serve(ctx context.Context, address string, ready func(), handle Handler) error {
	socket, err := bind(ctx, address)
	if err != nil {
		return fmt.Errorf("take webhooks: %w", err)
	}
	defer socket.Close()
	ready()
	limits := confined.Limits{Time: time.Hour, MemoryMB: 512}
	return confined.Listen(ctx, childName, socket, limits, func(from io.Reader, to io.Writer) error {
		return answer(from, to, handle)
	})
}

func bind(ctx context.Context, address string) (*os.File, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = listener.Close() }()
	return listener.(*net.TCPListener).File()
}

func answer(from io.Reader, to io.Writer, handle Handler) error {
	for {
		fields, err := readFrame(from, maxHeaderBytes, maxHeaderBytes, maxHeaderBytes, maxBodyBytes)
		if err != nil {
			return err
		}
		status, body := handle(Request{string(fields[0]), string(fields[1]), string(fields[2]), fields[3]})
		if err := writeFrame(to, []byte(strconv.Itoa(status)), []byte(body)); err != nil {
			return err
		}
	}
}
