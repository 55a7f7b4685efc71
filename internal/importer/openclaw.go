// Package importer reads what another assistant has kept. It changes nothing,
// there or in Albert: the caller shows what was found and adds it.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"albert/api"
	"albert/internal/home"
)

const maxFileBytes = 16 << 20

// Found is what can be imported, and what cannot. All its text is untrusted.
type Found struct {
	Workspace string
	Memory    []Notes
	Persona   string
	// Skills are folders, in OpenClaw's order of precedence.
	Skills  []string
	Jobs    []api.NewJob
	LeftOut []Omission
}

// Notes are the memories of one file.
type Notes struct {
	File  string
	Texts []string
}

// Omission is something that is not imported.
type Omission struct{ What, Why string }

// LeaveOut records an omission.
func (f *Found) LeaveOut(what, why string) { f.LeftOut = append(f.LeftOut, Omission{what, why}) }

// reading is one pass over OpenClaw's two folders. No link leads it out of them.
type reading struct {
	Found
	state, workspace *os.Root
	settings         settings
}

// OpenClaw reads the state folder dir. workspace, if given, replaces the one that its config names.
func OpenClaw(ctx context.Context, dir, workspace string) (Found, error) {
	var r reading
	var err error
	if r.state, err = os.OpenRoot(dir); err != nil {
		return Found{}, fmt.Errorf("%w; name OpenClaw's folder, which holds %s", err, configFile)
	}
	defer r.state.Close()
	if r.settings, err = readSettings(r.state); err != nil {
		return Found{}, err
	}
	if r.Workspace = workspace; workspace == "" {
		r.chooseWorkspace()
	}
	if r.workspace, err = os.OpenRoot(r.Workspace); err != nil {
		return Found{}, fmt.Errorf("OpenClaw's workspace: %w; name it with --workspace", err)
	}
	defer r.workspace.Close()
	r.readMemory()
	r.readPersona()
	r.findSkills(r.workspace, "skills", ".agents/skills")
	r.findSkills(r.state, "skills", "agents/main/agent/workshop-skills")
	r.readJobs(ctx)
	r.nameTheRest()
	return r.Found, ctx.Err()
}

// chooseWorkspace takes the first agent's. The config of a folder that was
// copied still names the usual place on the old machine.
func (r *reading) chooseWorkspace() {
	r.Workspace = filepath.Join(r.state.Name(), "workspace")
	for i, named := range r.settings.workspaces {
		if i > 0 {
			r.LeaveOut("the workspace "+named, "it is another agent's; import it with --workspace")
		} else if _, err := os.Stat(named); err == nil && !strings.HasSuffix(named, "/.openclaw/workspace") {
			r.Workspace = named
		}
	}
}

func readText(root *os.Root, name string) (string, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // It may be a pipe.
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", fmt.Errorf("it is not a plain file of up to %d MiB", maxFileBytes>>20)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	if err != nil {
		return "", err
	}
	return home.Text(data)
}

// text is empty for a file that is absent, or that cannot be read and is left out.
func (r *reading) text(root *os.Root, name string) string {
	text, err := readText(root, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.LeaveOut(name, err.Error())
	}
	return text
}

// walk visits all below a folder that may be absent, but for links and dot-files.
func (r *reading) walk(root *os.Root, top string, visit func(name string, entry fs.DirEntry) error) {
	_ = fs.WalkDir(root.FS(), top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			r.LeaveOut(name, err.Error())
		case entry.Type() == fs.ModeSymlink:
			r.LeaveOut(name, "it is a link")
		case !strings.HasPrefix(entry.Name(), "."):
			return visit(name, entry)
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}

func (r *reading) findSkills(root *os.Root, tops ...string) {
	for _, top := range tops {
		r.walk(root, top, func(name string, entry fs.DirEntry) error {
			if !entry.IsDir() {
				return nil
			}
			text := r.text(root, path.Join(name, "SKILL.md"))
			switch {
			case text == "":
				return nil
			case r.settings.holdsKey(text):
				r.LeaveOut(name, hasKey)
			default:
				r.Skills = append(r.Skills, filepath.Join(root.Name(), name))
			}
			return fs.SkipDir
		})
	}
}

func (r *reading) nameTheRest() {
	present := slices.DeleteFunc([]string{"AGENTS.md", "TOOLS.md", "HEARTBEAT.md", "BOOT.md", "BOOTSTRAP.md"}, func(name string) bool {
		_, err := r.workspace.Lstat(name)
		return err != nil
	})
	if len(present) > 0 {
		r.LeaveOut(strings.Join(present, ", "), "instructions for OpenClaw's own tools; copy what you still want into persona.md")
	}
	r.LeaveOut("bundled skills, and any kept elsewhere", "`albert skills add` installs a folder")
	r.LeaveOut("keys, tokens and logins", "never imported; see `albert secret` and `albert account`")
	r.LeaveOut("channels and pairings", "never imported; see `albert channel`")
	r.LeaveOut("permissions, plugins and hooks", "never imported; the constitution says what Albert may do")
	r.LeaveOut("past conversations", "only what OpenClaw wrote down as memory is imported")
}
