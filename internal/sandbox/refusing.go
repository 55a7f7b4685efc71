package sandbox

import (
	"context"
	"fmt"
)

// Refusing returns a back end that runs nothing, for the reason given.
func Refusing(name string, why error) Backend {
	return refusing{name, fmt.Errorf("%w: %w", ErrUnavailable, why)}
}

type refusing struct {
	name string
	why  error
}

func (r refusing) Name() string { return r.name }
func (refusing) Close() error   { return nil }

func (r refusing) Create(context.Context, Spec) (Sandbox, error) { return nil, r.why }
