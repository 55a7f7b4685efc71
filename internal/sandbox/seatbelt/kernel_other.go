//go:build !darwin

package seatbelt

import (
	"errors"
	"os"

	"albert/internal/sandbox"
)

// New returns a back end that refuses every call.
func New(string) sandbox.Backend {
	return sandbox.Refusing(name, errors.New("only macOS has Seatbelt; choose another with `albert sandbox use`"))
}

func clone(*os.File, folder, string) error { return errors.ErrUnsupported }

func unlock(folder, string) {}
