package mcp

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"albert/internal/mcp"
)

func FuzzAResultIsScrubbedAndBounded(f *testing.F) {
	f.Add(`{"content":[{"type":"text","text":"a decoy"},{"type":"resource","resource":{"uri":"decoy"}},{"type":"resource_link","name":"n"},{"type":"resource"}]}`, uint8(9))
	f.Add(`{"content":[],"structuredContent":{"decoy":1},"isError":true}`, uint8(200))
	f.Add(`{"content":[null]}`, uint8(0))
	f.Fuzz(func(t *testing.T, message string, limit uint8) {
		var result sdk.CallToolResult
		// Images go to another process, and have their own target.
		if json.Unmarshal([]byte(message), &result) != nil || slices.ContainsFunc(result.Content, func(content sdk.Content) bool {
			_, isImage := content.(*sdk.ImageContent)
			return isImage
		}) {
			return
		}
		got := render(t.Context(), mcp.Outcome{CallToolResult: &result, Release: func() {}}, strings.NewReplacer("decoy", "[secret]").Replace, int(limit))
		if got.Text == "" || len(got.Text) > int(limit)+100 || strings.Contains(got.Text, "decoy") || result.IsError && !got.Failed {
			t.Errorf("got %+v", got)
		}
	})
}
