// Package gvisor is the back end whose commands run on gVisor, a kernel in user
// space. It is the namespaces sandbox with that kernel booted inside, so a
// command has to break both.
package gvisor

const name = "gvisor"
