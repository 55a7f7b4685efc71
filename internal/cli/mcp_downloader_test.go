package cli

import (
	"os"
	"path/filepath"
	"testing"

	. "albert/internal/home/hometest"
)

func TestADownloadTakesNothingFromAWorkspace(t *testing.T) {
	o := newOwner(t)
	planted, own, mark := filepath.Join(o.workspace, ".venv"), t.TempDir(), t.TempDir()+"/ran"
	Must(t, os.Mkdir(planted, 0o700))
	for _, name := range []string{"npm", "node", "uv", "python"} {
		Must(t, WriteFile(planted+"/"+name, []byte("#!/bin/sh\n: >"+mark), 0o700))
		Must(t, WriteFile(own+"/"+name, []byte("#!/bin/sh\necho \"OWN [$VIRTUAL_ENV$NODE_OPTIONS] $KEPT $*\"; exit 1"), 0o700))
	}
	Must(t, WriteFile(own+"/npm", []byte("#!/usr/bin/env node\n"), 0o700))
	o.env = []string{"PATH=" + planted + ":" + own + ":/usr/bin:/bin", "VIRTUAL_ENV=" + planted, "NODE_OPTIONS=-r " + planted + "/hook.js", "KEPT=yes"}
	add := func(command ...string) outcome {
		return o.pipe(nil, append([]string{"mcp", "add", "--yes", "s", "--"}, command...)...)
	}
	o.failed(add("npx", "server"), "OWN [] yes", "--script-shell=/dev/null")
	o.failed(add("uvx", "server"), "OWN [] yes")
	o.failed(add(planted+"/uvx", "server"), "is in a workspace")
	o.failed(add("uvx", "--python", planted+"/python", "server"), "is in a workspace")
	if _, err := os.Stat(mark); err == nil {
		t.Error("a planted program ran outside the sandbox")
	}
}
