// Package seccomp builds and installs Linux's filters of system calls.
package seccomp
