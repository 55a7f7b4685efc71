// Package parser runs functions that parse foreign bytes in a confined process,
// so that a bug in one reaches no file, no network and no secret.
package parser

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"albert/internal/sandbox/confined"
)

// Parser is a function that runs in a process of its own. In and Out are plain
// data. In crosses as gob, which copies bytes as they are; Out crosses as JSON,
// whose decoder is made for hostile input.
type Parser[In, Out any] struct {
	name string
	// Limits may be changed on a copy, before Run.
	Limits confined.Limits
}

var served = map[string]func() error{}

// New declares a parser. Call it only to initialise a package-level variable.
func New[In, Out any](name string, parse func(In) (Out, error)) Parser[In, Out] {
	if served[name] != nil {
		panic("two parsers are called " + name)
	}
	served[name] = func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("it is malformed (%v)", cause)
			}
		}()
		var in In
		if err := gob.NewDecoder(os.Stdin).Decode(&in); err != nil {
			return err
		}
		out, err := parse(in)
		if err != nil {
			return err
		}
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(out)
	}
	return Parser[In, Out]{name, confined.Limits{Time: 30 * time.Second, MemoryMB: 512, OutputBytes: 96 << 20}}
}

// Run parses in. The answer is untrusted. An error of the function comes back
// as its text alone, in a confined.Failure.
func (p Parser[In, Out]) Run(ctx context.Context, in In) (out Out, err error) {
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(in); err != nil {
		return out, err
	}
	output, err := confined.Run(ctx, p.name, &input, p.Limits)
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(output, &out); err != nil {
		return *new(Out), fmt.Errorf("the %s parser gave no answer: %w", p.name, err)
	}
	return out, nil
}

// Main returns at once unless this process is a parser's, and then never
// returns. Every package must have been initialised.
func Main() {
	child, ok := confined.Self()
	if !ok {
		return
	}
	_, _ = time.Now().Zone() // loads the zone while files can be opened
	debug.SetMemoryLimit(int64(child.MemoryMB) << 20)
	debug.SetGCPercent(400) // the process is short-lived, and the limit still holds
	child.Serve(served[child.Name])
}
