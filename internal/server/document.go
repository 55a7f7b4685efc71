package server

import (
	"context"
	"encoding/base64"
	"strings"

	"albert/api"
	"albert/internal/document"
)

func readDocument(ctx context.Context, file api.Upload) (api.Attachment, error) {
	data, err := base64.StdEncoding.DecodeString(file.Base64)
	if err != nil {
		return api.Attachment{}, api.Invalid("%q did not come as base64", file.Name)
	}
	text, err := document.Text(ctx, file.Name, data)
	if err != nil {
		return api.Attachment{}, api.Invalid("%q cannot be attached: %v", file.Name, err)
	}
	if strings.TrimSpace(text) == "" {
		return api.Attachment{}, api.Invalid("%q holds no text; put it in a workspace and ask Albert to read it there", file.Name)
	}
	return api.Attachment{Name: file.Name, Text: text}, nil
}
