package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"albert/internal/document"
	"albert/internal/mcp"
	"albert/internal/tool"
)

const maxImages = 4

// render gives an outcome as the agent gets it. No link in it is followed.
func render(ctx context.Context, outcome mcp.Outcome, scrub func(string) string, limit int) tool.Result {
	if outcome.NeedsInput() {
		outcome.Release()
		return tool.Result{Failed: true, Text: "The server asked for more input, which Albert does not give. The call was not sent again."}
	}
	result := tool.Result{Failed: outcome.IsError, Changes: outcome.Changes, Release: outcome.Release}
	var parts []string
	images := 0
	for _, content := range outcome.Content {
		if image, isImage := content.(*sdk.ImageContent); isImage && images < maxImages {
			images++
			if prepared, err := document.Look(ctx, image.Data); err == nil {
				result.Images, parts = append(result.Images, prepared.Image), append(parts, "[an image]")
				continue
			}
		}
		parts = append(parts, textOf(content))
	}
	if len(parts) == 0 && outcome.StructuredContent != nil {
		text, _ := json.Marshal(outcome.StructuredContent) // it was read from JSON
		parts = append(parts, string(text))
	}
	// Half a secret would get past a later scrub.
	result.Text = tool.Fit(scrub(cmp.Or(strings.Join(parts, "\n"), "[no output]")), limit)
	return result
}

func textOf(content sdk.Content) string {
	switch content := content.(type) {
	case *sdk.TextContent:
		return content.Text
	case *sdk.ResourceLink:
		return fmt.Sprintf("[link %q: %s]", content.Name, content.URI)
	case *sdk.EmbeddedResource:
		if r := content.Resource; r != nil {
			return fmt.Sprintf("[resource %s]\n%s", r.URI, cmp.Or(r.Text, "[binary content, left out]"))
		}
	case *sdk.ImageContent:
		return "[an image, left out as damaged or one too many]"
	}
	return "[content that is neither text nor an image, left out]"
}
