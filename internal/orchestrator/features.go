package orchestrator

import (
	"net/http"
	"path/filepath"

	"albert/internal/home"
	"albert/internal/sandbox/buildcache"
	"albert/internal/server"
	"albert/internal/tool"
	"albert/internal/tool/compute"
	"albert/internal/tool/concern"
	"albert/internal/tool/files"
	"albert/internal/tool/shell"
)

// feature is what one part of Albert adds to a core. Any field may be nil.
type feature struct {
	// tools holds only those that are set up.
	tools  []tool.Tool
	routes func(*server.Server, *http.ServeMux)
	// start begins background work, once the agent runs. Its stop is called before the drain.
	start func() (stop func(), err error)
}

// features lists every part, in the order in which the model sees their tools.
var features = []func(*core) (feature, error){
	workspaceTools,
	memoryTools,
	webTools,
	browserTool,
	accountRoutes,
	mailTools,
	mailWatcher,
	contactBook,
	calendarTools,
	systemJobs,
	scheduledJobs,
	programTools,
	mcpTools,
	skillTools,
	channels,
	jails,
}

const buildCacheBytes = 2 << 30

func workspaceTools(c *core) (feature, error) {
	c.builds = buildcache.New(filepath.Join(c.path(home.Cache), "build"), buildCacheBytes)
	commands, err := shell.Tool(shell.Options{
		Backend: c.backend, Broker: c.broker(), Limits: c.sealed.SandboxLimits(), BinDirs: c.sealed.ToolchainBins(),
		Cache: c.builds, Pinned: c.skills().Mounts,
	})
	return feature{tools: append(files.Tools(), commands, compute.Tool(c.backend), concern.Tool())}, err
}

func (c *core) openFeatures() (opened []feature, err error) {
	var tools []tool.Tool
	for _, open := range features {
		part, err := open(c)
		if err != nil {
			return nil, err
		}
		opened, tools = append(opened, part), append(tools, part.tools...)
	}
	c.dispatcher.Tools, err = tool.NewRegistry(tools...)
	return opened, err
}

func (c *core) startFeatures(opened []feature, api *server.Server, mux *http.ServeMux) error {
	for _, part := range opened {
		if part.routes != nil {
			part.routes(api, mux)
		}
		if part.start != nil {
			stop, err := part.start()
			if err != nil {
				return err
			}
			c.stops = append(c.stops, stop)
		}
	}
	return nil
}
