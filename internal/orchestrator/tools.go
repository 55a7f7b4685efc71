package orchestrator

import (
	"albert/internal/tool"
	"albert/internal/tool/compute"
	"albert/internal/tool/concern"
	"albert/internal/tool/files"
	"albert/internal/tool/shell"
)

// tools registers the tools that are set up.
func (c *core) tools() (*tool.Registry, error) {
	backend := c.sealed.Backend()
	c.closers = append(c.closers, backend.Close)
	return tool.NewRegistry(append(files.Tools(),
		shell.Tool(backend, c.sealed.SandboxLimits(), c.sealed.ToolchainBins()),
		compute.Tool(),
		concern.Tool(),
	)...)
}
