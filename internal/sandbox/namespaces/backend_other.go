//go:build !linux

package namespaces

import (
	"errors"

	"albert/internal/sandbox"
)

// New returns a back end that refuses every call.
func New(string) sandbox.Backend {
	return sandbox.Refusing(name, errors.New("only Linux has namespaces; run Albert in a Lima virtual machine"))
}

// NewWithoutSpare is New.
func NewWithoutSpare(albertHome string) sandbox.Backend { return New(albertHome) }

// Orphans lists none, since no guest runs here.
func Orphans() []int { return nil }
