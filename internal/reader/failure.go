package reader

import (
	"errors"

	"albert/internal/model"
	"albert/internal/usage"
)

// failure is a model's error in fixed words. A provider's own message can
// repeat the request, and so the source.
type failure struct{ cause error }

func (f *failure) Unwrap() error { return f.cause }

func (f *failure) Error() string {
	switch {
	case errors.Is(f.cause, usage.ErrBudget):
		return f.cause.Error()
	case errors.Is(f.cause, model.ErrUnavailable):
		return "the reader model is unavailable; try again later"
	case errors.Is(f.cause, model.ErrContextFull):
		return "the reader model's context is too small for this source; set context_tokens to its real size"
	}
	return "the reader model failed; `albert audit` shows why, and `albert doctor` tests that model"
}
