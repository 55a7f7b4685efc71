package javascript

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"modernc.org/quickjs"

	"albert/internal/sandbox/confined"
)

//go:embed prelude.js
var prelude string

const (
	maxCallDepth = 4000
	// evalAsync allows await at the top level. The script's value becomes a
	// promise of {value}.
	evalAsync = 1 << 7
)

// The child takes over here, before the rest of the program is initialised.
func init() {
	if child, ok := confined.Self(); ok && child.Name == childName {
		// The engine reads the time zone as it starts, which takes a file.
		e, err := newEngine(child.MemoryMB)
		child.Serve(func() error {
			if err == nil {
				err = e.run(os.Stdin)
			}
			if err != nil {
				return errors.New(describe(err, child.MemoryMB))
			}
			return nil
		})
	}
}

// engine lives as long as its process, so nothing in it is freed.
type engine struct {
	vm *quickjs.VM
	// follow takes the script's promise, and gives a function that says how it ended.
	follow quickjs.Value
}

func newEngine(memoryMB int) (*engine, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	vm.SetMemoryLimit(uintptr(memoryMB) << 20)
	vm.SetMaxStackSize(maxCallDepth)
	err = vm.RegisterHostFunc("print", func(line []any) (any, error) {
		_, err := fmt.Println(line...)
		return nil, err
	})
	if err != nil {
		return nil, err
	}
	follow, err := vm.EvalValue(prelude, quickjs.EvalGlobal)
	return &engine{vm, follow}, err
}

func (e *engine) run(source io.Reader) error {
	code, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	promise, err := e.vm.EvalValue(string(code), quickjs.EvalGlobal|evalAsync)
	if err != nil {
		return err
	}
	ending, err := e.follow.CallValue(quickjs.UndefinedValue, promise)
	if err != nil {
		return err
	}
	for jobs := 1; jobs > 0; {
		if jobs, err = e.vm.ExecutePendingJobs(); err != nil {
			return err
		}
	}
	_, err = ending.Call(quickjs.UndefinedValue)
	return err
}

// describe words an exception, with the place that it came from.
func describe(err error, memoryMB int) string {
	const mostFrames = 4
	text := err.Error()
	switch text {
	case "InternalError: out of memory", "null": // with no room for an error, the engine throws null
		return fmt.Sprintf("Uncaught %s: a script can use %d MB of memory.", text, memoryMB)
	case "InternalError: stack overflow":
		return "Uncaught " + text + ": calls nest too deeply. Use a loop."
	}
	var thrown *quickjs.Error
	if errors.As(err, &thrown) {
		frames := strings.Split(thrown.Stack, "\n")
		text += "\n" + strings.Join(frames[:min(len(frames), mostFrames)], "\n")
	}
	return "Uncaught " + strings.TrimSpace(text)
}
