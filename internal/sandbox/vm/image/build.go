package image

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"albert/internal/visible"
)

//go:embed kernel.sh
var kernelScript string

// basePackages come on top of Debian's essential ones, such as bash and coreutils.
const basePackages = "ca-certificates,curl,file,git,jq,make,mawk,netbase,patch,procps,python3,unzip,xz-utils,zip,zstd"

// Options adjust a build.
type Options struct {
	// Packages names more of Debian's packages to install.
	Packages []string
	// Progress, if set, gets a line for each stage.
	Progress io.Writer
}

// Build fills dir with a new image and returns its hash. If it fails, an
// earlier image in dir stays as it was.
func Build(ctx context.Context, dir string, o Options) (hash string, err error) {
	if err := errors.Join(checkPackages(o.Packages), checkMachine()); err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	stage, err := os.MkdirTemp(dir, ".build")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(stage)
	if err := assemble(ctx, stage, o); err != nil {
		return "", fmt.Errorf("build the VM image: %w", err)
	}
	if hash, err = Sum(stage); err != nil {
		return "", err
	}
	for _, name := range (Image{Dir: stage}).Files() {
		if err := errors.Join(os.Chmod(name, readable), os.Rename(name, filepath.Join(dir, filepath.Base(name)))); err != nil {
			return "", err
		}
	}
	return hash, nil
}

// checkPackages lets through names alone: mmdebstrap would also take paths and patterns.
func checkPackages(names []string) error {
	valid := regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$`)
	for _, name := range names {
		if !valid.MatchString(name) {
			return fmt.Errorf("%q is not the name of a Debian package; give names such as nodejs or g++, one at a time", name)
		}
	}
	return nil
}

func checkMachine() error {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("the VM image is for Linux on x86-64 only; choose another sandbox")
	}
	needs := map[string]string{"mmdebstrap": "mmdebstrap", "mksquashfs": "squashfs-tools"}
	if os.Getuid() != 0 {
		needs["newuidmap"] = "uidmap"
	}
	var missing []string
	for program, from := range needs {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, from)
		}
	}
	if _, err := os.Stat(keyring); err != nil {
		missing = append(missing, "debian-archive-keyring")
	}
	if slices.Sort(missing); len(missing) > 0 {
		return fmt.Errorf("building the VM image needs more packages; run `sudo apt install %s`", strings.Join(missing, " "))
	}
	return nil
}

func assemble(ctx context.Context, stage string, o Options) error {
	system, err := os.Create(filepath.Join(stage, "system.tar"))
	if err != nil {
		return err
	}
	defer system.Close()
	root, err := os.Create(filepath.Join(stage, "root.tar"))
	if err != nil {
		return err
	}
	defer root.Close()
	if err := bootstrap(ctx, stage, o, system); err != nil {
		return err
	}
	if err := split(fromStart(system), stage, root); err != nil {
		return err
	}
	// LZ4 costs the least to read, which counts under emulation.
	squash := exec.CommandContext(ctx, "mksquashfs", "-", filepath.Join(stage, rootFile), "-tar", "-comp", "lz4", "-no-xattrs", "-quiet", "-no-progress")
	squash.Stdin = fromStart(root)
	return run(ctx, squash, o.Progress)
}

func fromStart(file *os.File) io.Reader { return io.NewSectionReader(file, 0, math.MaxInt64) }

// bootstrap installs Debian in a user namespace, and writes it out as an archive.
func bootstrap(ctx context.Context, stage string, o Options, archive io.Writer) error {
	sources, config, err := aptSettings(ctx)
	if err != nil {
		return err
	}
	// A mirror's or proxy's address can hold a password, so neither is an argument.
	if err := os.WriteFile(filepath.Join(stage, "apt.conf"), []byte(config), 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "mmdebstrap", "--mode=unshare", "--variant=essential", "--format=tar",
		"--include="+strings.Join(append([]string{basePackages}, o.Packages...), ","),
		"--aptopt="+filepath.Join(stage, "apt.conf"),
		"--dpkgopt=path-exclude=/usr/share/man/*", "--dpkgopt=path-exclude=/usr/share/locale/*",
		"--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-include=/usr/share/doc/*/copyright",
		"--customize-hook="+kernelScript, suite, "-", "-")
	cmd.Dir, cmd.Stdin, cmd.Stdout = "/", strings.NewReader(sources), archive
	// Asked politely, the group removes its files, which belong to other user ids.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	ended := make(chan struct{})
	defer close(ended)
	cmd.Cancel = func() error {
		go endGroup(cmd.Process.Pid, ended)
		return nil
	}
	return run(ctx, cmd, o.Progress)
}

// endGroup keeps asking, since mmdebstrap misses a signal that comes between two of its programs.
func endGroup(leader int, ended <-chan struct{}) {
	signal := syscall.SIGTERM
	for asked := time.Now(); syscall.Kill(-leader, signal) == nil; {
		select {
		case <-ended:
			return
		case <-time.After(2 * time.Second):
		}
		if time.Since(asked) > time.Minute {
			signal = syscall.SIGKILL
		}
	}
}

// run puts a program's last words in its error.
func run(ctx context.Context, cmd *exec.Cmd, progress io.Writer) error {
	var said bytes.Buffer
	if cmd.Stderr = &said; progress != nil {
		cmd.Stderr = io.MultiWriter(&said, &stages{to: progress})
	}
	err := cmd.Run()
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if strings.Contains(said.String(), "failed to parse /etc/subuid") {
		return errors.New("you have no ranges in /etc/subuid and /etc/subgid; add one that no other user has, " +
			"as with `sudo usermod --add-subuids 1000000-1065535 --add-subgids 1000000-1065535 $USER`")
	}
	lines := strings.Split(strings.TrimSpace(said.String()), "\n")
	return fmt.Errorf("%s: %w:\n%s", cmd.Args[0], err, visible.Text(strings.Join(lines[max(len(lines)-15, 0):], "\n")))
}
