package gvisor

import (
	"cmp"

	"albert/internal/sandbox"
	"albert/internal/sandbox/namespaces"
)

// New returns the back end, and does no work. An empty runscPath means the runsc on PATH.
func New(albertHome, runscPath string) sandbox.Backend {
	program := &runsc{name: cmp.Or(runscPath, "runsc")}
	return backend{namespaces.NewWithGVisor(albertHome, program.find)}
}

type backend struct{ sandbox.Backend }

func (backend) Name() string { return name }
