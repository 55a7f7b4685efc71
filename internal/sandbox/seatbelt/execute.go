package seatbelt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"albert/internal/sandbox"
)

// gate holds the command back until Albert has seen that its profile is in force.
const gate = `echo >&3 && read -r _ <&4 && exec "$@" 3>&- 4<&-`

func (b *box) Execute(ctx context.Context, command sandbox.Command) (sandbox.Exit, error) {
	if command.Terminal != nil {
		return sandbox.Exit{}, errJail
	}
	command.Argv = b.translate(command.Argv)
	return b.execute(ctx, command)
}

func (b *box) translate(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = b.mirror.inward(text)
	}
	return texts
}

func (b *box) environment(extra []string) []string {
	env := sandbox.Environment(b.mirror.root+b.home, b.Mounts.System, append([]string{"TMPDIR=/tmp", "LC_CTYPE=en_US.UTF-8"}, extra...))
	return b.translate(env)
}

// execute takes arguments that are translated already.
func (b *box) execute(ctx context.Context, command sandbox.Command) (sandbox.Exit, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer sandbox.EndWith(ctx, command.Timeout, b.end)()
	if err := b.usable(); err != nil {
		return sandbox.Exit{}, err
	}
	if len(command.Argv) == 0 {
		return sandbox.Exit{}, errors.New("the command names no program")
	}
	if _, err := os.Stat(command.Argv[0]); err != nil {
		return sandbox.Exit{}, fmt.Errorf("start the command: %w", err)
	}
	exit, err := b.run(command)
	if err != nil {
		b.end(err)
	}
	if cause := context.Cause(b.life); cause != nil {
		return sandbox.Exit{}, cause
	}
	return exit, nil
}

func (b *box) run(command sandbox.Command) (sandbox.Exit, error) {
	launcher, err := b.kernel.launcher(newProfile(b.layout, b.call, b.ports))
	if err != nil {
		return sandbox.Exit{}, err
	}
	argv := slices.Concat(launcher, []string{"/bin/sh", "-c", gate, "sh"}, command.Argv)
	child := exec.CommandContext(b.life, argv[0], argv[1:]...) //nolint:gosec // running it is the point
	child.Dir, child.Env = b.mirror.root+b.dir(), b.environment(command.Env)
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s, err := start(child, command)
	if err != nil {
		return sandbox.Exit{}, fmt.Errorf("%w: start %s: %w", sandbox.ErrUnavailable, argv[0], err)
	}
	defer s.close()
	if !s.atGate() || !b.kernel.inside(child.Process.Pid, b.call) {
		_ = child.Process.Kill()
		_ = child.Wait()
		return sandbox.Exit{}, fmt.Errorf("%w: Seatbelt did not take hold (%q); Albert cannot run inside another sandbox, and a Lima virtual machine always works",
			sandbox.ErrUnavailable, strings.TrimSpace(s.complaint()))
	}
	s.release(command, b.mirror, b.end)
	b.supervise(child)
	if err := b.kill(); err != nil {
		b.strays = true
		return sandbox.Exit{}, err
	}
	s.copying.Wait()
	return exitOf(child.ProcessState), nil
}

// supervise holds the command to its limits until its first process has ended.
func (b *box) supervise(child *exec.Cmd) {
	running, stop := context.WithCancel(b.life)
	var watching sync.WaitGroup
	for _, check := range []func() error{b.checkProcesses, b.checkFiles, b.checkSpace} {
		watching.Go(func() { b.watch(running, check) })
	}
	if err := child.Wait(); child.ProcessState == nil {
		b.end(err)
	}
	stop()
	watching.Wait()
}

func exitOf(state *os.ProcessState) sandbox.Exit {
	if state == nil {
		return sandbox.Exit{}
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return sandbox.Exit{Code: 128 + int(status.Signal())}
	}
	return sandbox.Exit{Code: state.ExitCode()}
}
