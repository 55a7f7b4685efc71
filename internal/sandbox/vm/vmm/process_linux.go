package vmm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// lastWords is how long what a dead process printed may take to be read, on a busy machine.
const lastWords = 10 * time.Second

// Process is a running monitor. When it exits, is killed or is even stopped, it
// is ended for good and its folder is removed.
type Process struct {
	// Dir is a private folder for this process alone.
	Dir string
	Pid int

	console console
	kill    context.CancelFunc
	gone    chan struct{}
	ending  error // why; set before gone is closed
	killed  bool  // by SIGKILL, which is also how Close ends it; set with ending
}

// Launch starts the command that prepare returns, in an empty environment, and
// a folder and session of its own, with its output going to the console. It dies
// with Albert, unless it changes its user; then the next Store sweeps it up.
func (s *Store) Launch(prepare func(dir string) (*exec.Cmd, error)) (*Process, error) {
	folder, err := s.newFolder()
	if err != nil {
		return nil, err
	}
	life, kill := context.WithCancel(s.life)
	p := &Process{Dir: folder.Name(), console: console{ready: make(chan struct{})}, kill: kill, gone: make(chan struct{})}
	started := make(chan error)
	go func() {
		defer close(p.gone)
		defer s.discard(folder)
		defer kill()
		// The kernel sends the death signal when the parent thread ends, so keep it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		cmd, err := prepare(p.Dir)
		if err == nil {
			err = p.start(cmd)
		}
		if started <- err; err == nil {
			p.killed, p.ending = supervise(life, cmd)
		}
	}()
	if err := <-started; err != nil {
		<-p.gone
		return nil, err
	}
	return p, nil
}

func (p *Process) start(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// QEMU looks for its firmware in its working folder first, and Albert's may be a workspace.
	cmd.Dir = p.Dir
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Pdeathsig = true, syscall.SIGKILL
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = []string{}, &p.console, &p.console, lastWords
	if err := cmd.Start(); err != nil {
		return err
	}
	p.Pid = cmd.Process.Pid
	// Before it is supervised: from then on its folder may go, and its number be reused.
	err := os.WriteFile(filepath.Join(p.Dir, processFile), []byte(identity(p.Pid)), 0o600)
	if err != nil {
		_ = unix.Kill(-p.Pid, unix.SIGKILL)
		_ = cmd.Wait()
	}
	return err
}

// supervise returns, with the reason, once the process is gone.
func supervise(life context.Context, cmd *exec.Cmd) (killed bool, ending error) {
	defer context.AfterFunc(life, func() { _ = cmd.Process.Kill() })()
	var info unix.Siginfo
	for errors.Is(unix.Waitid(unix.P_PID, cmd.Process.Pid, &info, unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT, nil), unix.EINTR) {
		continue
	}
	_ = unix.Kill(-cmd.Process.Pid, unix.SIGKILL) // it is not yet reaped, so the number is still its own
	_ = cmd.Wait()
	const childStopped = 5 // CLD_STOPPED
	if info.Code == childStopped {
		return false, errors.New("the virtual machine was stopped by a signal")
	}
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	return status.Signal() == unix.SIGKILL, fmt.Errorf("the virtual machine ended (%s)", cmd.ProcessState)
}

// Ready waits until a booting guest says that its snapshot can be taken.
func (p *Process) Ready(ctx context.Context) error {
	select {
	case <-p.console.ready:
		return nil
	case <-p.gone:
		return p.ending
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Gone is closed once nothing of the process is left.
func (p *Process) Gone() <-chan struct{} { return p.gone }

// Close kills the process and waits until nothing of it is left.
func (p *Process) Close() error {
	p.kill()
	<-p.gone
	return nil
}

// Fail is Close for a machine that went wrong. It adds to err how the
// process ended, if that was not Close's doing, and the last of what was printed,
// which is the guest's to choose once a command has run.
func (p *Process) Fail(err error) error {
	_ = p.Close()
	if !p.killed && !errors.Is(err, p.ending) {
		err = fmt.Errorf("%w; %w", err, p.ending)
	}
	if said := p.console.String(); said != "" {
		return fmt.Errorf("%w; its console ended with:\n%s", err, said)
	}
	return err
}
