// Package layer says which of the file layers a path belongs to. It does no I/O.
package layer

// Layer is how far the agent may reach into a path. The zero value hides it.
type Layer uint8

const (
	// Hidden paths are absent everywhere, and no approval or rule opens them.
	Hidden Layer = iota
	// Undeclared paths are absent from the sandbox; a file tool asks first.
	Undeclared
	// System paths hold programs and toolchains: readable and runnable.
	System
	// Reference paths are readable only: declared folders and every .git.
	Reference
	// Workspace paths are writable through change sets.
	Workspace
)

func (l Layer) String() string {
	switch l {
	case Undeclared:
		return "undeclared"
	case System:
		return "system"
	case Reference:
		return "reference"
	case Workspace:
		return "workspace"
	default:
		return "hidden"
	}
}

// Path is an absolute path with its symbolic links resolved.
type Path struct {
	Name  string `json:"name"`
	Layer Layer  `json:"layer"`
	// Root is the declared folder that holds Name, if there is one.
	Root string `json:"root,omitempty"`
}

// Folder is a directory that the owner declared or granted.
type Folder struct {
	Path  string
	Layer Layer
}
