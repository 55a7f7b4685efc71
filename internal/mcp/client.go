// Package mcp is the client of MCP servers. It connects anew for each call: to
// a local server in a fresh sandbox, or to a remote one through egress.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"albert/internal/change"
	"albert/internal/egress/broker"
	"albert/internal/pin"
	"albert/internal/registry"
	"albert/internal/sandbox"
	"albert/internal/secret"
	"albert/internal/tool"
	"albert/internal/visible"
	"albert/internal/workspace"
)

const (
	// maxBytes bounds all that a server sends over one connection.
	maxBytes = 32 << 20
	maxPages = 500
	// lastHandshake is the last revision of the protocol that begins with one.
	lastHandshake = "2025-11-25"
)

var errTooMuch = fmt.Errorf("it sent more than %d MB, which is the limit", maxBytes>>20)

// Client reaches servers. It is safe for concurrent use.
type Client struct {
	Backend sandbox.Backend
	Broker  *broker.Broker
	Secrets *secret.Store
	Pins    pin.Store
	Limits  sandbox.Limits
	// BinDirs is where interpreters are looked for first.
	BinDirs []string

	checked sync.Map // the path of each pinned copy that fitted its hash
}

// Target is a server, with what one connection to it needs.
type Target struct {
	registry.Server
	Files *workspace.View
	// NewToken stands in for a token that is not stored yet.
	NewToken secret.Value
}

// Outcome is what a call produced.
type Outcome struct {
	*sdk.CallToolResult
	// Changes can be read until Release.
	Changes change.Set
	Release func()
}

// link is one connection's way to a server.
type link interface {
	transport() sdk.Transport
	// explain adds what the link knows about a failure.
	explain(err error) error
	// changes stops the server, and gives what it wrote.
	changes() (change.Set, error)
	close()
}

// Call runs a tool once, if the server still defines it as it was accepted. An
// error wraps tool.ErrUnknown if the server may have acted.
func (c *Client) Call(ctx context.Context, target Target, accepted registry.ServerTool, arguments json.RawMessage) (out Outcome, err error) {
	sent := false
	out.Changes, out.Release, err = c.converse(ctx, target, func(ctx context.Context, session *sdk.ClientSession) error {
		tools, err := list(ctx, session)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(tools, func(t *sdk.Tool) bool { return t.Name == accepted.Own })
		if at < 0 || hash(tools[at]) != accepted.Hash {
			return fmt.Errorf("it no longer offers this tool as it was accepted; the owner can review the change with `albert mcp accept %s`", target.Name)
		}
		sent = true
		out.CallToolResult, err = session.CallTool(ctx, &sdk.CallToolParams{Name: accepted.Own, Arguments: arguments})
		if isAnswer(err) {
			out.CallToolResult = &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: err.Error()}}}
			return nil
		}
		return err
	})
	switch {
	case err == nil:
		return out, nil
	case !sent:
		return Outcome{}, fmt.Errorf("the MCP server %q was not called: %w", target.Name, err)
	case Contained(target.Server):
		return Outcome{}, fmt.Errorf("the MCP server %q gave no result, and its changes were dropped: %w", target.Name, err)
	default:
		return Outcome{}, fmt.Errorf("the MCP server %q got the call and gave no result (%w), so %w", target.Name, err, tool.ErrUnknown)
	}
}

// Contained reports whether a server can have no effect but its change set.
func Contained(s registry.Server) bool {
	return s.URL == "" && len(s.Grants.Hosts)+len(s.Grants.Credentials) == 0
}

// isAnswer tells a server's own error from those that the SDK makes up for a
// broken connection, which have the same type.
func isAnswer(err error) bool {
	const firstOfSDK, lastOfSDK = -32005, -32001
	answer, found := errors.AsType[*jsonrpc.Error](err)
	return found && (answer.Code < firstOfSDK || answer.Code > lastOfSDK)
}

// converse connects, talks and disconnects, all within the server's time limit.
func (c *Client) converse(ctx context.Context, target Target, talk func(context.Context, *sdk.ClientSession) error) (set change.Set, release func(), err error) {
	limit := time.Duration(target.TimeoutSeconds) * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("its %d s ran out (--timeout sets them)", target.TimeoutSeconds))
	defer cancel()
	open := c.start
	if target.URL != "" {
		open = c.dial
	}
	way, err := open(ctx, target)
	if err != nil {
		return set, nil, err
	}
	session, err := connect(ctx, way.transport(), target.Stateless)
	if err == nil {
		err = talk(ctx, session)
		defer session.Close()
	}
	if err == nil {
		set, err = way.changes()
	}
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		err = way.explain(errors.New(visible.Clip(c.Secrets.Scrub(err.Error()), 400)))
		way.close()
		return change.Set{}, nil, err
	}
	return set, way.close, nil
}

// connect offers the server nothing: no roots, sampling or elicitation.
func connect(ctx context.Context, transport sdk.Transport, stateless bool) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "albert", Version: "1"}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{},
		// A further round would send the call again.
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true},
	})
	options := &sdk.ClientSessionOptions{ProtocolVersion: lastHandshake}
	if stateless {
		options = nil
	}
	return client.Connect(ctx, transport, options)
}

func list(ctx context.Context, session *sdk.ClientSession) (tools []*sdk.Tool, _ error) {
	cursor := ""
	for range maxPages {
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		if tools = append(tools, page.Tools...); len(tools) > registry.MaxServerTools {
			return nil, fmt.Errorf("it lists more than %d tools, which is the limit", registry.MaxServerTools)
		}
		if cursor = page.NextCursor; cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("its list of tools has not ended after %d pages", maxPages)
}

// hash covers a definition, less the icons and metadata that no one is shown.
func hash(t *sdk.Tool) string {
	sum, _ := registry.Hash([]any{t.Name, t.Title, t.Description, t.InputSchema, t.OutputSchema, t.Annotations}) // it was read from JSON
	return sum
}
