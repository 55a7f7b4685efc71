// Package constitution reads the owner's rules: one Markdown file, whose prose
// goes to the judge and whose toml blocks are enforced by the gate.
package constitution

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/visible"
)

const maxBytes = 1 << 20

// Constitution is the parsed file.
type Constitution struct {
	// Prose is everything outside the toml blocks.
	Prose  string
	Policy *gate.Policy
	Cases  []Case
	// Hash identifies the text, whatever its encoding and line endings.
	Hash string
}

// Case is a call that the judge must get right before its model is pinned.
type Case struct {
	Name, Tool string
	Arguments  json.RawMessage
	Channel    gate.Channel
	Labels     gate.Labels
	// Expect lists the verdicts that pass.
	Expect []gate.Verdict
}

// Error is a mistake in the file. Line counts from the top of the Markdown.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s, line %d: %s", home.Constitution, e.Line, e.Message)
}

func errorAt(line int, format string, values ...any) *Error {
	return &Error{Line: line, Message: visible.Line(fmt.Sprintf(format, values...))}
}

// Parse reads a constitution, in which "~" stands for userHome. Whatever looks
// like a rule and would not be enforced is an error. Its errors are *Error.
func Parse(data []byte, userHome string) (*Constitution, error) {
	if len(data) > maxBytes {
		return nil, errorAt(1, "the file is larger than 1 MiB; shorten it")
	}
	text, err := home.Text(data)
	if err != nil {
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "line %d", &line) // otherwise the whole file is at fault
		return nil, errorAt(line, "this is not UTF-8 text; save the file as UTF-8")
	}
	prose, blocks, err := split(text)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256([]byte(text))
	p := parser{userHome: userHome, setAt: map[string]int{}, Constitution: &Constitution{
		Prose:  prose,
		Policy: &gate.Policy{Channels: gate.DefaultChannels()},
		Hash:   hex.EncodeToString(hash[:]),
	}}
	for _, block := range blocks {
		if err := p.read(block); err != nil {
			return nil, err
		}
	}
	return p.Constitution, nil
}
