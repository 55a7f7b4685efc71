package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"albert/internal/change"
	"albert/internal/egress/broker"
	"albert/internal/layer"
	"albert/internal/registry"
	"albert/internal/sandbox"
	"albert/internal/visible"
)

// CodeDir is where a local server finds its pinned copy.
const CodeDir = "/sandbox/server"

// supervisor runs a server, and ends one that outlives its input. Ending it
// from outside would spoil the sandbox, and lose what it wrote.
const supervisor = `mkfifo /tmp/.input; exec 3<&0
{ cat <&3 >/tmp/.input; sleep 0.5; kill $$; sleep 1; kill -9 $$; } >/dev/null 2>&1 &
exec "$@" </tmp/.input 3<&-`

// local is a link to a server in a sandbox of its own.
type local struct {
	box      sandbox.Sandbox
	writable []string
	scrub    func(string) string
	input    *io.PipeWriter
	messages *io.PipeReader
	log      tail
	// exit and failure are set before ended is closed.
	ended   chan struct{}
	exit    sandbox.Exit
	failure error
}

// Network is what a server's proxy is asked for.
func Network(s registry.Server) broker.Request {
	return broker.Request{Hosts: s.Grants.Hosts, Credentials: s.Grants.Credentials}
}

func (c *Client) start(ctx context.Context, target Target) (link, error) {
	spec, err := c.spec(target)
	if err != nil {
		return nil, err
	}
	box, err := c.Backend.Create(ctx, spec)
	if err != nil {
		return nil, err
	}
	l := &local{box: box, writable: target.Grants.Writes, scrub: c.Secrets.Scrub, ended: make(chan struct{})}
	var proxy []string
	closeProxy := func() {}
	if !Contained(target.Server) {
		request := Network(target.Server)
		request.Report = func(problem string) { fmt.Fprintf(&l.log, "[network: %s]\n", problem) }
		if proxy, closeProxy, err = c.Broker.Open(box, request); err != nil {
			return nil, errors.Join(err, box.Destroy())
		}
	}
	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	l.input, l.messages = input, onlyMessages(output)
	go func() {
		l.exit, l.failure = box.Execute(ctx, sandbox.Command{
			Argv:  append([]string{"/bin/sh", "-c", supervisor, "sh"}, target.Command...),
			Env:   slices.Concat(c.environment(target), target.Grants.Env, proxy),
			Stdin: stdin, Stdout: stdout, Stderr: &l.log, MaxOutput: maxBytes,
		})
		closeProxy()
		close(l.ended)
		_, _ = stdin.Close(), stdout.Close()
	}()
	// The SDK would wait for ever on a server that has stopped reading.
	context.AfterFunc(ctx, func() { _, _ = l.input.Close(), l.messages.Close() })
	return l, nil
}

func (c *Client) spec(target Target) (spec sandbox.Spec, err error) {
	spec.Limits = c.Limits
	if spec.Mounts, err = mounts(target.Files, target.Server); err != nil || target.Code == "" {
		return spec, err
	}
	dir, known := c.checked.Load(target.Code)
	if !known {
		if dir, err = c.Pins.Open(target.Code); err != nil {
			return spec, fmt.Errorf("%w; the owner must add it again", err)
		}
		c.checked.Store(target.Code, dir)
	}
	spec.Pinned = map[string]string{CodeDir: dir.(string)}
	return spec, nil
}

// environment finds no program or module where the agent could have put one.
func (c *Client) environment(target Target) []string {
	path := slices.DeleteFunc(slices.Clone(c.BinDirs), func(dir string) bool { return !isSystem(target.Files, dir) })
	return []string{"PATH=" + strings.Join(append(path, sandbox.SystemPath), ":"), "PYTHONNOUSERSITE=1"}
}

// onlyMessages drops the lines that are not JSON-RPC, such as banners. It reads
// to the end, so that the server never waits to write.
func onlyMessages(output *io.PipeReader) *io.PipeReader {
	messages, kept := io.Pipe()
	go func() {
		defer kept.Close()
		lines := bufio.NewReader(output)
		for {
			line, err := lines.ReadBytes('\n') // MaxOutput bounds it
			if err != nil {
				return
			}
			if line = bytes.TrimLeft(line, "\ufeff \t"); line[0] == '{' && bytes.Contains(line, []byte(`"jsonrpc"`)) {
				_, _ = kept.Write(line)
			}
		}
	}()
	return messages
}

func (l *local) transport() sdk.Transport {
	return &sdk.IOTransport{Reader: l.messages, Writer: l.input, MaxLineLength: maxBytes}
}

func (l *local) changes() (change.Set, error) {
	_, _ = l.input.Close(), l.messages.Close()
	if <-l.ended; l.failure != nil {
		return change.Set{}, l.failure
	}
	set, err := l.box.CopyOut()
	// The exchange folder mirrors every path, and is not among the grants.
	set.Changes = slices.DeleteFunc(set.Changes, func(c change.Change) bool {
		return c.Propose || !layer.WithinAny(c.Path, l.writable)
	})
	return set, err
}

func (l *local) explain(err error) error {
	select {
	case <-l.ended:
		limit, limited := errors.AsType[*sandbox.LimitError](l.failure)
		switch {
		case limited && limit.Resource == sandbox.Output:
			err = errTooMuch
		case l.failure != nil:
			err = l.failure
		case l.exit.Code != 0:
			err = fmt.Errorf("it exited with status %d", l.exit.Code)
		}
	case <-time.After(100 * time.Millisecond): // it is still running
	}
	if log := l.log.text(l.scrub); log != "" {
		return fmt.Errorf("%w; its log ends:\n%s", err, log)
	}
	return err
}

func (l *local) close() { _ = l.box.Destroy() }

// tail keeps the end of a log.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const keep = 16 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(len(t.kept)-keep, 0):]
	return len(data), nil
}

func (t *tail) text(scrub func(string) string) string {
	const lines, width = 20, 200
	t.mu.Lock()
	defer t.mu.Unlock()
	all := strings.Split(strings.TrimSpace(scrub(string(t.kept))), "\n")
	all = all[max(len(all)-lines, 0):]
	for i, line := range all {
		all[i] = visible.Clip(line, width)
	}
	return strings.Join(all, "\n")
}
