package api

var (
	// GetBrowser gives the browser, whose program is empty while it is off.
	GetBrowser = Route[None, Browser]{"/v1/browser/get", Owner}
	// EnableBrowser checks that Chromium starts in the sandbox, reseals and restarts. With no program it looks for one.
	EnableBrowser = Route[Browser, None]{"/v1/browser/enable", Admin}
	// DisableBrowser takes the browser away from the agent, reseals and restarts.
	DisableBrowser = Route[None, None]{"/v1/browser/disable", Admin}
)

// Browser is the Chromium that the browser tool runs.
type Browser struct {
	// Program is the absolute path of its executable.
	Program string `json:"program,omitempty"`
}
