package mcp

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/layer"
	"albert/internal/workspace"
)

// IsInterpreter reports whether a program runs code that its arguments name.
func IsInterpreter(program string) bool {
	return slices.Contains([]string{"node", "nodejs", "deno", "bun", "python", "ruby", "perl", "php", "java", "dotnet", "sh", "bash"},
		strings.TrimRight(filepath.Base(program), "0123456789."))
}

// IsLauncher reports whether a program chooses or fetches code each time it runs.
func IsLauncher(program string) bool {
	return slices.Contains([]string{
		"npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "uvx", "uv", "pipx", "poetry", "docker", "podman", "go", "cargo", "make", "env", "sudo",
	}, filepath.Base(program))
}

// launch is a command, and the code that must be copied for it.
type launch struct {
	files *workspace.View
	argv  []string
	// root is a folder, a lone file, or empty for a module of the system's.
	root string
}

// plan finds a command's code, in the given folder if there is one.
func plan(files *workspace.View, command []string, folder string) (l launch, err error) {
	l = launch{files: files, argv: slices.Clone(command)}
	entry, err := l.findEntry()
	if err != nil {
		return l, err
	}
	switch {
	case folder != "":
		if l.root, err = filepath.EvalSymlinks(folder); err != nil {
			return l, err
		}
	case environmentOf(l.argv[0]) != "":
		l.root = environmentOf(l.argv[0])
	case entry != "":
		l.root = l.rootOf(entry)
	default:
		return l, l.relocate()
	}
	if files.HoldsHidden(l.root) || files.Of(l.root).Layer == layer.Hidden {
		return l, fmt.Errorf("%s is hidden or holds a hidden place, so it cannot be copied; keep the server in a folder of its own", l.root)
	}
	return l, l.relocate()
}

// findEntry gives the file that the command runs, and names that by its real path.
func (l *launch) findEntry() (string, error) {
	program := l.argv[0]
	switch {
	case IsLauncher(program):
		return "", fmt.Errorf("%s picks its code anew each time, so that cannot be pinned; install the server, and name its own program or script", filepath.Base(program))
	case !IsInterpreter(program):
		if !filepath.IsAbs(program) || !isFile(program) {
			return "", fmt.Errorf("there is no program %q; give its full path", program)
		}
		if venv := environmentOf(program); venv != "" {
			// Its first line names the interpreter by the path that it has outside.
			l.argv = slices.Insert(l.argv, 0, filepath.Join(venv, "bin", "python"))
			return l.resolve(1)
		}
		if runner := interpreterOf(program); runner != "" && !isSystem(l.files, runner) {
			return "", fmt.Errorf("%s is run by %s, which is neither a system program nor a declared toolchain", program, runner)
		}
		return l.resolve(0)
	case strings.Contains(program, "/") && environmentOf(program) == "" && !isSystem(l.files, program):
		return "", fmt.Errorf("%s is neither a system program nor a declared toolchain; add its folder to toolchains with `albert config`", program)
	}
	for i, word := range l.argv[1:] {
		switch {
		case word == "-m":
			return "", nil
		case slices.Contains([]string{"-c", "-lc", "-e", "--eval"}, word):
			return "", errors.New("code on the command line could run any file; put it in a script, and name that")
		case filepath.IsAbs(word) && isFile(word):
			return l.resolve(i + 1)
		}
	}
	return "", fmt.Errorf("the command names no file for %s to run; check the path of the server's script", filepath.Base(program))
}

func (l *launch) resolve(i int) (_ string, err error) {
	l.argv[i], err = filepath.EvalSymlinks(l.argv[i])
	return l.argv[i], err
}

// environmentOf gives the Python virtual environment whose bin holds a program.
func environmentOf(program string) string {
	dir, err := filepath.EvalSymlinks(filepath.Dir(filepath.Dir(program)))
	if err != nil || !filepath.IsAbs(program) || !isFile(filepath.Join(dir, "pyvenv.cfg")) {
		return ""
	}
	return dir
}

// interpreterOf gives the program that a script's first line names.
func interpreterOf(script string) string {
	file, err := os.Open(script)
	if err != nil {
		return "" // copying it fails too
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n')
	if rest, found := strings.CutPrefix(line, "#!"); found && strings.TrimSpace(rest) != "" {
		return strings.Fields(rest)[0]
	}
	return ""
}

// rootOf gives what a file needs in order to run: the installed packages or the
// project around it, or else only itself.
func (l *launch) rootOf(entry string) string {
	if before, after, found := strings.Cut(entry, "/node_modules/"); found {
		modules := before + "/node_modules"
		if filepath.Base(before) != "lib" {
			return modules
		}
		// A global package holds its own dependencies.
		parts := strings.Split(after, "/")
		if strings.HasPrefix(after, "@") && len(parts) > 1 {
			return filepath.Join(modules, parts[0], parts[1])
		}
		return filepath.Join(modules, parts[0])
	}
	for dir := filepath.Dir(entry); dir != "/" && !l.files.HoldsHidden(dir); dir = filepath.Dir(dir) {
		if isFile(filepath.Join(dir, "package.json")) || isFile(filepath.Join(dir, "pyproject.toml")) {
			return dir
		}
	}
	return entry
}

// relocate points the command at the copy, and refuses code that is not in it.
func (l *launch) relocate() error {
	if venv := environmentOf(l.argv[0]); venv != "" {
		l.argv[0] = filepath.Join(venv, "bin", filepath.Base(l.argv[0]))
	}
	for i, word := range l.argv {
		flag, name := "", word
		if before, after, found := strings.Cut(word, "="); found && strings.HasPrefix(word, "-") {
			flag, name = before+"=", after
		}
		switch {
		case !filepath.IsAbs(name) || !isFile(name):
		case layer.Within(filepath.Clean(name), l.root):
			l.argv[i] = flag + l.inCopy(filepath.Clean(name))
		case isSystem(l.files, name):
		case i == 0 || isCode(name):
			return fmt.Errorf("%s lies outside the code that is copied, so it could change; name a folder that holds all of it with --code", name)
		}
	}
	return nil
}

func isCode(name string) bool {
	return slices.Contains(strings.Fields(".js .mjs .cjs .ts .py .rb .pl .php .sh .jar .dll .so .node .wasm"), strings.ToLower(filepath.Ext(name)))
}

func (l *launch) inCopy(name string) string {
	return filepath.Join(CodeDir, filepath.Base(l.root), name[len(l.root):])
}

// link gives a target within the copy or the system, which no call can change.
func (l *launch) link(name string) string {
	target, err := filepath.EvalSymlinks(name)
	switch {
	case err != nil:
		return ""
	case layer.Within(target, l.root):
		relative, _ := filepath.Rel(filepath.Dir(name), target) // both are absolute
		return relative
	case isSystem(l.files, target):
		return target
	}
	return ""
}
