package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"albert/api"
	"albert/internal/mcp"
)

const downloadPatience = 10 * time.Minute

// downloadNPM turns `npx PACKAGE` into the command of a downloaded copy.
func (a *app) downloadNPM(ctx context.Context, given *api.NewMCPServer, d downloader) error {
	flags := launcherFlags()
	flags.BoolP("yes", "y", false, "")
	from := flags.StringP("package", "p", "", "")
	if err := flags.Parse(given.Command[1:]); err != nil || flags.NArg() == 0 {
		return errors.New("write the command as `npx [-y] [-p PACKAGE] NAME ARGUMENTS`")
	}
	spec := cmp.Or(*from, flags.Arg(0))
	match := regexp.MustCompile(`^((?:@\w[\w.-]*/)?\w[\w.-]*)(?:@[\w^~][\w.+-]*)?$`).FindStringSubmatch(spec)
	if match == nil {
		return notInRegistry(spec)
	}
	// No script may run outside the sandbox. Despite --ignore-scripts, npm prepares
	// a dependency from git, and before version 11 one that is a folder, so it gets no shell.
	if err := a.download(ctx, d, "npm", "install", "--prefix", d.dir, "--ignore-scripts", "--git=false", "--script-shell="+os.DevNull,
		"--install-links=false", "--no-audit", "--no-fund", "--", spec); err != nil {
		return err
	}
	modules := filepath.Join(d.dir, "node_modules")
	version, programs, err := readManifest(filepath.Join(modules, match[1]))
	if err != nil {
		return err
	}
	program := path.Base(match[1])
	switch {
	case *from != "":
		program = flags.Arg(0)
	case len(programs) == 1:
		program = programs[0]
	}
	if !slices.Contains(programs, program) {
		return fmt.Errorf("%s has the programs %q; choose one with `npx -p %s PROGRAM`", spec, programs, spec)
	}
	given.Package, given.Code = "npm "+match[1]+"@"+version, modules
	given.Command = append([]string{filepath.Join(modules, ".bin", program)}, flags.Args()[1:]...)
	return nil
}

func readManifest(dir string) (version string, programs []string, _ error) {
	var manifest struct {
		Version string `json:"version"`
		Bin     any    `json:"bin"`
	}
	data, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	switch bin := manifest.Bin.(type) {
	case string:
		programs = []string{filepath.Base(dir)}
	case map[string]any:
		programs = slices.Sorted(maps.Keys(bin))
	}
	return manifest.Version, programs, err
}

// downloadPyPI turns `uvx PACKAGE` into the command of a downloaded copy.
func (a *app) downloadPyPI(ctx context.Context, given *api.NewMCPServer, d downloader) error {
	flags := launcherFlags()
	from, with := flags.String("from", "", ""), flags.StringArray("with", nil, "")
	python := flags.StringP("python", "p", "/usr/bin/python3", "")
	if err := flags.Parse(given.Command[1:]); err != nil || flags.NArg() == 0 {
		return errors.New("write the command as `uvx [--from PACKAGE] [--with PACKAGE] [--python PATH] NAME ARGUMENTS`")
	}
	shape := regexp.MustCompile(`^(\w[\w.-]*)(\[[\w,-]+\])?([=<>~!]=?[\w.*,<>=!]+)?$`)
	specs := append([]string{cmp.Or(*from, flags.Arg(0))}, *with...)
	for i, spec := range specs {
		if specs[i] = strings.Replace(strings.TrimSuffix(spec, "@latest"), "@", "==", 1); !shape.MatchString(specs[i]) {
			return notInRegistry(spec)
		}
	}
	program := flags.Arg(0)
	if *from == "" {
		program = shape.FindStringSubmatch(specs[0])[1]
	}
	// uv runs the interpreter, and would take settings from a folder above its own.
	if err := errors.Join(d.refuseEditable(*python), os.WriteFile(filepath.Join(d.dir, "uv.toml"), nil, 0o600)); err != nil {
		return err
	}
	// Building a package from source would run its code outside the sandbox.
	uv, packages := strings.TrimSuffix(given.Command[0], "x"), filepath.Join(d.dir, "packages")
	if err := a.download(ctx, d, uv, append([]string{"pip", "install", "--only-binary", ":all:", "--python", *python, "--target", packages, "--"}, specs...)...); err != nil {
		return err
	}
	script := filepath.Join(packages, "bin", program)
	if _, err := os.Stat(script); err != nil {
		return fmt.Errorf("%s has no program %q; name one with `uvx --from %s PROGRAM`", specs[0], program, specs[0])
	}
	given.Package, given.Code = "PyPI "+strings.Join(specs, " "), packages
	given.Command = append([]string{script}, flags.Args()[1:]...)
	given.Grants.Env = append(given.Grants.Env, "PYTHONPATH="+mcp.CodeDir+"/packages")
	return nil
}

// launcherFlags reads the flags that come before a package's name.
func launcherFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetInterspersed(false)
	flags.BoolP("quiet", "q", false, "")
	return flags
}

func notInRegistry(spec string) error {
	return fmt.Errorf("%q is not a package's name, with or without a version; install it yourself, and name its program or script", spec)
}

// download runs the owner's package manager in an empty folder, where no project's settings apply.
func (a *app) download(ctx context.Context, d downloader, program string, arguments ...string) error {
	ctx, cancel := context.WithTimeout(ctx, downloadPatience)
	defer cancel()
	defer a.ifSlow("Downloading the server, without running any of it.")()
	cmd, err := d.command(ctx, program, arguments...)
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s could not download the server: %w\n%s", filepath.Base(program), err, output[max(len(output)-2000, 0):])
	}
	return nil
}
