package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	"albert/internal/egress"
)

// No error of this file holds a word of the server's, since the agent reads them.

const userAgent = "Mozilla/5.0 (compatible; Albert)"

// response is a reply, with its body if its status is 2xx.
type response struct {
	status int
	header http.Header
	body   []byte
}

func (r response) succeeded() bool { return r.status/100 == 2 }

func (r response) redirects() bool { return r.status/100 == 3 && r.header.Get("Location") != "" }

func (r response) refusal() string {
	return strings.TrimSpace(fmt.Sprintf("answered %d %s", r.status, http.StatusText(r.status)))
}

// download makes one GET. The limit counts the body after it is decompressed.
func download(ctx context.Context, client *http.Client, address string, header http.Header, limitMB int64) (response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return response{}, errors.New("the URL is malformed")
	}
	request.Header = header
	header.Set("User-Agent", userAgent)
	reply, err := client.Do(request)
	if err != nil {
		return response{}, Explain(ctx, err)
	}
	defer reply.Body.Close()
	got := response{status: reply.StatusCode, header: reply.Header}
	if !got.succeeded() {
		return got, nil
	}
	limit := limitMB << 20
	if reply.ContentLength <= limit {
		if got.body, err = io.ReadAll(io.LimitReader(reply.Body, limit+1)); err != nil {
			return response{}, Explain(ctx, err)
		}
	}
	if max(reply.ContentLength, int64(len(got.body))) > limit {
		return response{}, fmt.Errorf("the reply is larger than %d MB", limitMB)
	}
	return got, nil
}

// Explain says why a request failed, in fixed words.
func Explain(ctx context.Context, err error) error {
	var (
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
		operation   *net.OpError
	)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, egress.ErrClosed):
		return errClosed
	case errors.Is(err, egress.ErrRefused):
		return errors.New("it leads to a local or reserved address; the owner can open a local one with a [[site]] in the constitution that names its host and port")
	case errors.As(err, &lookup):
		return errors.New("the host name was not found; check its spelling and the network")
	case errors.As(err, &certificate):
		return errors.New("the server's TLS certificate is not valid")
	case errors.Is(err, http.ErrSchemeMismatch):
		return errors.New("the server speaks http, not https")
	case errors.As(err, new(tls.RecordHeaderError)):
		return errors.New("the server does not speak https; it may speak http")
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("nothing listens at that address")
	case errors.As(err, &operation) && operation.Op == "dial":
		return errors.New("the server cannot be reached")
	}
	return errors.New("the server's reply was broken or cut off")
}

var errClosed = errors.New("that host is set up for another purpose, such as the model or search, so it cannot be fetched")
