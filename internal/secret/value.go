// Package secret keeps the owner's credentials and the keys of Albert's files.
//
// One master key lives in the store that the owner chose. Every other key is
// derived from it, and the named secrets lie in a vault file encrypted under it.
package secret

import (
	"errors"
	"fmt"
	"io"
)

// ModelKey names the secret that holds the model provider's API key.
const ModelKey = "model-api-key"

// SearchKey names the secret that holds the search provider's API key.
const SearchKey = "search-api-key"

// ErrNotFound means that no secret has that name.
var ErrNotFound = errors.New("no such secret")

const redacted = "[secret]"

// Value is a secret that cannot be printed or marshalled. The zero Value is empty.
type Value struct {
	// A closure, because fmt prints an unexported field without asking Format.
	open func() string
}

// New wraps a secret.
func New(text string) Value {
	return Value{open: func() string { return text }}
}

// Reveal returns the secret itself. Call it only where the secret is used.
func (v Value) Reveal() string {
	if v.open == nil {
		return ""
	}
	return v.open()
}

// Empty reports whether there is no secret.
func (v Value) Empty() bool { return v.Reveal() == "" }

// Format prints a placeholder for every verb.
func (Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// MarshalText gives JSON, TOML and log encoders a placeholder.
func (Value) MarshalText() ([]byte, error) { return []byte(redacted), nil }
