//go:build !darwin

package seatbelt

import (
	"context"
	"errors"
	"fmt"
	"os"

	"albert/internal/sandbox"
)

// New returns a back end that refuses every call.
func New(string) sandbox.Backend { return unsupported{} }

type unsupported struct{}

func (unsupported) Name() string { return name }
func (unsupported) Close() error { return nil }

func (unsupported) Create(context.Context, sandbox.Spec) (sandbox.Sandbox, error) {
	return nil, fmt.Errorf("%w: only macOS has Seatbelt; choose another with `albert sandbox use`", sandbox.ErrUnavailable)
}

func clone(*os.File, folder, string) error { return errors.ErrUnsupported }

func unlock(folder, string) {}
