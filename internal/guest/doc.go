// Package guest is the first process of a namespace sandbox: Albert's own
// binary, run again. It builds the file system, then starts each command from
// a thread that has given up every privilege.
//
// The host asks, and the guest answers, in this order: Prepare, ahead of time;
// Claim, when a call needs the sandbox; then Run for each command. When the
// connection ends the guest exits, and the kernel kills all that it started.
//
// For the gVisor back end the guest starts runsc in the command's place, and
// this binary runs once more, as the first process on gVisor's kernel.
package guest
