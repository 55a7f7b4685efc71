package broker

import (
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"albert/internal/egress"
)

func (p *proxy) forwardAbsolute(w http.ResponseWriter, r *http.Request) error {
	target, err := p.admit(r.URL.Scheme, r.URL.Host)
	if err != nil {
		return err
	}
	return p.forward(w, r, r.URL.Scheme, target)
}

func (p *proxy) forwardInside(w http.ResponseWriter, r *http.Request, tunnel *opened) error {
	named, ok := parseSite(r.Host)
	if !ok || r.Method == http.MethodConnect || named != tunnel.target && named != (site{host: tunnel.target.host}) {
		return refusal(fmt.Sprintf("a request inside the connection to %s is for %.80q; connect to a host under its own name", tunnel.target, r.Host))
	}
	return p.forward(w, r, tunnel.scheme, tunnel.target)
}

// forward sends one request on to a granted target, and its reply back.
func (p *proxy) forward(w http.ResponseWriter, r *http.Request, scheme string, target site) error {
	out := outgoing(r, scheme, target)
	if p.check != nil {
		if err := p.check(out); err != nil {
			return refusal(err.Error())
		}
	}
	if strings.EqualFold(out.Header.Get("Upgrade"), "websocket") {
		return refusal(fmt.Sprintf("a WebSocket to %s cannot be checked; it works only over TLS, in a call that has hosts alone", target))
	}
	dropHopHeaders(out.Header)
	hide, err := p.lender.swap(out, target, p.report)
	if err != nil {
		return refusal(err.Error())
	}
	if len(hide) > 0 {
		askForWholeReply(out.Header)
	}
	_ = http.NewResponseController(w).EnableFullDuplex() // a host may answer before it has read all
	reply, err := p.transport.RoundTrip(out)
	if err != nil && p.failed != nil {
		p.failed(out, err)
	}
	if errors.Is(err, egress.ErrRefused) {
		return err
	}
	if err == nil {
		defer reply.Body.Close()
		err = p.relay(w, reply, hide)
	}
	if err != nil {
		// An error may quote what the host sent.
		return fmt.Errorf("the request to %s failed: %.300s", target, hide.text(err.Error()))
	}
	return nil
}

// outgoing rebuilds a request so that nothing in it names a host but target.
func outgoing(r *http.Request, scheme string, target site) *http.Request {
	out := r.Clone(r.Context())
	out.URL = &url.URL{
		Scheme: scheme, Host: target.authority(scheme),
		Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: r.URL.RawQuery, ForceQuery: r.URL.ForceQuery,
	}
	out.Host, out.RequestURI, out.Close, out.Trailer = out.URL.Host, "", false, nil
	for _, name := range []string{"Forwarded", "X-Forwarded-Host", "X-Forwarded-Server", "X-Host", "X-Http-Host-Override"} {
		delete(out.Header, name)
	}
	if _, set := out.Header["User-Agent"]; !set {
		out.Header.Set("User-Agent", "") // or Go adds its own
	}
	return out
}

func dropHopHeaders(header http.Header) {
	for _, names := range header["Connection"] {
		for name := range strings.SplitSeq(names, ",") {
			header.Del(strings.TrimSpace(name))
		}
	}
	for _, name := range []string{
		"Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade",
	} {
		delete(header, name)
	}
}

// askForWholeReply rules out replies in which a secret could not be found: a
// few bytes at a time, or packed in a way that the proxy does not read.
func askForWholeReply(header http.Header) {
	for name := range header {
		if name == "Range" || strings.HasSuffix(name, "-Range") && name != "Content-Range" {
			delete(header, name)
		}
	}
	header.Set("Accept-Encoding", "gzip")
}

// relay returns an error only while the client can still be told.
func (p *proxy) relay(w http.ResponseWriter, reply *http.Response, hide needles) (err error) {
	if reply.StatusCode < http.StatusOK {
		return errors.New("the host switched protocols")
	}
	var body io.Reader = reply.Body
	if len(hide) > 0 {
		if body, err = readable(reply); err != nil {
			return err
		}
		hide.header(reply.Header)
	}
	dropHopHeaders(reply.Header)
	w.Header()["Content-Type"] = nil // or Go guesses one
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.StatusCode)

	client := &flusher{ResponseWriter: w}
	if reply.ContentLength < 0 {
		_, _ = client.Write(nil) // a stream's headers may come long before its data
	}
	clean := newScrubber(client, hide)
	if err = p.limits.copy(clean, body); err == nil {
		err = clean.finish()
	}
	if err != nil {
		if client.err == nil && reply.Request.Context().Err() == nil {
			p.report(fmt.Sprintf("the reply of %s was cut off: %.300s", reply.Request.Host, hide.text(err.Error())))
		}
		panic(http.ErrAbortHandler) // hangs up, so that the part is not taken for the whole
	}
	return nil
}

// readable returns a body in the form in which it can be scrubbed.
func readable(reply *http.Response) (body io.Reader, err error) {
	if reply.StatusCode == http.StatusPartialContent {
		return nil, errors.New("the host sent part of a reply, which cannot be checked for credentials")
	}
	encoding := strings.ToLower(strings.Join(reply.Header["Content-Encoding"], ","))
	switch {
	case encoding == "" || encoding == "identity":
		return reply.Body, nil
	case reply.ContentLength == 0 || reply.Request.Method == http.MethodHead || reply.StatusCode == http.StatusNotModified:
		body = http.NoBody
	case encoding == "gzip" || encoding == "x-gzip":
		body, err = gzip.NewReader(reply.Body)
	case encoding == "deflate":
		body, err = zlib.NewReader(reply.Body)
	default:
		err = errors.New("the reply is packed in a way that cannot be checked for credentials")
	}
	delete(reply.Header, "Content-Encoding")
	delete(reply.Header, "Content-Length")
	return body, err
}

// flusher sends each write at once.
type flusher struct {
	http.ResponseWriter
	err error
}

func (f *flusher) Write(data []byte) (n int, err error) {
	if len(data) > 0 {
		n, f.err = f.ResponseWriter.Write(data)
	}
	if f.err == nil {
		f.err = http.NewResponseController(f.ResponseWriter).Flush()
	}
	return n, f.err
}
