// Package manual holds the test that keeps the links of README.md and docs/
// whole. It has no code of its own.
package manual
