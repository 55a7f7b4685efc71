// Package gvisortest gives tests a real runsc.
package gvisortest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

const variable = "ALBERT_TEST_RUNSC"

// Runsc returns the one that the variable names, or else the one that scripts/test installs.
func Runsc(t testing.TB) string {
	t.Helper()
	if path := os.Getenv(variable); path != "" {
		return path
	}
	_, source, _, _ := runtime.Caller(0)
	found, _ := filepath.Glob(filepath.Join(source, "../../../../../.tools/runsc-*/usr/bin/runsc"))
	if len(found) == 0 {
		t.Skip("runsc is not installed: run scripts/test, or set " + variable)
	}
	return found[len(found)-1]
}
