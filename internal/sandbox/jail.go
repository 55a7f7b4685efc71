package sandbox

import "os"

// Lasting names two folders of Albert's own, by their real paths, whose content
// outlasts the sandbox. The disk limit does not cover them.
type Lasting struct {
	// Work must be empty. It takes what is written to the workspaces and inside.ExchangeDir.
	Work string
	// State is shown, writable, at inside.StateDir.
	State string
}

// Terminal gives a command a pseudo-terminal that exists in its sandbox alone.
type Terminal struct {
	// Attach gets the master before the command starts. Its detach is called
	// once the command is gone, and the master is closed after that.
	Attach func(master *os.File) (detach func())
	// Stderr puts standard error on the terminal too.
	Stderr bool
}
