// Package gvisortest gives tests a real runsc.
package gvisortest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Variable can name the program.
const Variable = "ALBERT_TEST_RUNSC"

// Runsc returns the one that Variable names, or else the one that scripts/test installs.
func Runsc(t testing.TB) string {
	t.Helper()
	if path := os.Getenv(Variable); path != "" {
		return path
	}
	_, source, _, _ := runtime.Caller(0)
	found, _ := filepath.Glob(filepath.Join(source, "../../../../../.tools/runsc-*/usr/bin/runsc"))
	if len(found) == 0 {
		t.Skip("runsc is not installed: run scripts/test, or set " + Variable)
	}
	return found[len(found)-1]
}
