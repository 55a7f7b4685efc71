package gvisor

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox"
	"albert/internal/sandbox/gvisor/gvisortest"
	"albert/internal/sandbox/inside"
	"albert/internal/sandbox/namespaces"
	"albert/internal/sandbox/sandboxtest"
)

func create(t *testing.T, adjust func(*sandbox.Spec)) sandbox.Sandbox {
	backend, spec := open(t, gvisortest.Runsc(t))
	adjust(&spec)
	box, err := backend.Create(t.Context(), spec)
	must(t, err)
	return box
}

func asItIs(*sandbox.Spec) {}

func TestCommandsRunOnGVisor(t *testing.T) {
	host, err := os.ReadFile("/proc/version")
	must(t, err)
	box := create(t, asItIs)
	if got := sh(t, box, "cat /proc/version"); got == strings.TrimSpace(string(host)) {
		t.Errorf("the command ran on the host's kernel: %s", got)
	}
	marker := sandboxtest.Marker()
	call := sleepOn(t, box, "sleep "+marker+" & until grep -qa ^sleep /proc/$!/cmdline; do :; done")
	call.find(t, "runsc-sandbox")
	if sandboxtest.Running(marker) != 0 {
		t.Error("the command's child is a process of the host")
	}
}

// What a command that took over runsc would find around it.
func TestRunscIsConfinedToo(t *testing.T) {
	decoy := filepath.Join(t.TempDir(), "decoy")
	must(t, os.WriteFile(decoy, nil, 0o644))
	var work string
	runsc := sleepOn(t, create(t, func(spec *sandbox.Spec) { work = spec.Mounts.Dir }), "touch made").find(t, "runsc")
	var found []string
	root := fmt.Sprintf("/proc/%d/root", runsc)
	for _, tree := range []string{"", "/host", "/boot/tree"} {
		for _, name := range []string{decoy, work + "/made"} {
			if _, err := os.Stat(root + tree + name); err == nil {
				found = append(found, tree+name)
			}
		}
	}
	if len(found) != 1 || found[0] != "/boot/tree"+work+"/made" {
		t.Errorf("runsc sees %q, want only the file that the command made", found)
	}
	for _, setting := range []string{"/proc/sys/kernel/core_pattern", "/proc/irq"} {
		var mount unix.Statfs_t
		if err := unix.Statfs(root+setting, &mount); err != nil || mount.Flags&unix.ST_RDONLY == 0 {
			t.Errorf("%s is not read-only: %v", setting, err)
		}
	}
	if filters(t, runsc) != filters(t, os.Getpid())+1 {
		t.Error("runsc's system calls are not filtered")
	}
}

func filters(t *testing.T, pid int) (count int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(t, err)
	_, rest, _ := strings.Cut(string(status), "\nSeccomp_filters:")
	_, err = fmt.Sscan(rest, &count)
	must(t, err)
	return count
}

// With no port open, a command's sockets are gVisor's own.
func TestHostSocketsOnlyForAPort(t *testing.T) {
	for _, port := range []bool{false, true} {
		box := create(t, asItIs)
		if port {
			socket, _, err := box.Listen()
			must(t, err)
			must(t, socket.Close())
		}
		call := sleepOn(t, box, "true")
		ours, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", call.find(t, "runsc")))
		must(t, err)
		kernels, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", call.find(t, "runsc-sandbox")))
		must(t, err)
		if machines, _ := os.Readlink("/proc/self/ns/net"); kernels == machines || (kernels == ours) != port {
			t.Errorf("with a port: %v; gVisor is in %s, the guest in %s, the test in %s", port, kernels, ours, machines)
		}
		must(t, box.Destroy())
		<-call.result
	}
}

func TestKilledRunscFailsTheCall(t *testing.T) {
	for _, part := range []string{"runsc", "runsc-sandbox", "runsc-gofer"} {
		t.Run(part, func(t *testing.T) {
			box := create(t, asItIs)
			call := sleepOn(t, box, "echo half >done")
			must(t, syscall.Kill(call.find(t, part), syscall.SIGKILL))
			if err := <-call.result; err == nil || !strings.Contains(err.Error(), "gVisor ended before the command did") {
				t.Errorf("Execute returned %v", err)
			}
			if _, err := box.CopyOut(); err == nil {
				t.Error("half-done work came back")
			}
			call.wantGone(t)
		})
	}
}

func TestDestroyLeavesNothing(t *testing.T) {
	box := create(t, asItIs)
	call := sleepOn(t, box, "true")
	must(t, box.Destroy())
	if <-call.result == nil {
		t.Error("Execute returned no error")
	}
	call.wantGone(t)
}

func TestCommandCannotStopItsSupervisor(t *testing.T) {
	if got := sh(t, create(t, asItIs), "kill -0 1 2>/dev/null || echo refused; ulimit -p"); got != "refused\n2064" {
		t.Errorf("got %q, want no signal, and a ceiling on processes", got)
	}
}

// Nothing maps a pipe's buffer, which gVisor keeps on its own heap.
func TestKernelBuffersCountAsMemory(t *testing.T) {
	box := create(t, func(spec *sandbox.Spec) { spec.Limits.MemoryMB = 32 })
	const fill = `my @kept; for (1..200) { pipe my $r, my $w; fcntl $w, 1031, 1 << 20; syswrite $w, "x" x (1 << 20); push @kept, $r, $w } sleep 10`
	_, err := box.Execute(t.Context(), sandbox.Command{Argv: []string{"/usr/bin/perl", "-e", fill}})
	if limit, ok := errors.AsType[*sandbox.LimitError](err); !ok || limit.Resource != sandbox.Memory {
		t.Errorf("got %v, want the memory limit", err)
	}
}

func TestOwnerKeepsIdsAndUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	box := create(t, func(spec *sandbox.Spec) { must(t, os.WriteFile(spec.Mounts.Dir+"/old", nil, 0o600)) })
	ids := fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())
	want := ids + "\n" + ids + " 600\n" + ids + " 640\ncaf\xe9"
	if got := sh(t, box, `touch new; echo $(id -u):$(id -g); stat -c '%u:%g %a' old new; echo "$1"`, "caf\xe9"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPinnedAndLasting(t *testing.T) {
	var kept sandbox.Spec
	pinned, since := t.TempDir(), time.Now()
	must(t, os.WriteFile(pinned+"/hello", []byte("#!/bin/sh\necho hello"), 0o755))
	box := create(t, func(spec *sandbox.Spec) {
		spec.Pinned = map[string]string{"/sandbox/tool": pinned}
		spec.Lasting = sandbox.Lasting{Work: t.TempDir(), State: t.TempDir()}
		kept = *spec
	})
	// The overlay leaves a folder that only its owner's chmod opens.
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", kept.Lasting.Work).Run() })
	sh(t, box, "/sandbox/tool/hello | tee made >"+inside.StateDir+"/note; ! touch /sandbox/tool/new")
	must(t, box.Destroy())
	if note, err := os.ReadFile(kept.Lasting.State + "/note"); string(note) != "hello\n" {
		t.Errorf("the state holds %q, %v", note, err)
	}
	set, release, err := namespaces.ReadLasting(kept, since)
	must(t, err)
	defer release()
	if len(set.Changes) != 1 || set.Changes[0].Path != kept.Mounts.Dir+"/made" {
		t.Errorf("got the changes %v", set.Changes)
	}
}

func TestTerminalIsRefused(t *testing.T) {
	command := sandbox.Command{Argv: []string{"/bin/true"}, Terminal: &sandbox.Terminal{}}
	if _, err := create(t, asItIs).Execute(t.Context(), command); err == nil || !strings.Contains(err.Error(), "no terminal") {
		t.Errorf("got %v", err)
	}
}

// sleeping is a call under way, with the host's processes that serve it.
type sleeping struct {
	result    chan error
	processes []int
}

func sleepOn(t *testing.T, box sandbox.Sandbox, first string) sleeping {
	output, input := io.Pipe()
	call := sleeping{result: make(chan error, 1)}
	go func() {
		_, err := box.Execute(t.Context(), sandbox.Command{Argv: []string{"/bin/sh", "-c", first + "; echo; exec sleep 600"}, Stdout: input})
		_ = input.CloseWithError(err)
		call.result <- err
	}()
	_, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	for _, guest := range children(os.Getpid()) {
		call.processes = append(call.processes, descendants(guest)...)
	}
	return call
}

// find returns the process, nearest to the guest, that goes by a name.
func (s sleeping) find(t *testing.T, name string) int {
	for _, pid := range s.processes {
		if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); strings.HasPrefix(string(line), name+"\x00") {
			return pid
		}
	}
	t.Fatalf("none of the sandbox's processes %v is %s", s.processes, name)
	return 0
}

func (s sleeping) wantGone(t *testing.T) {
	for _, pid := range s.processes {
		if _, err := os.Stat(fmt.Sprint("/proc/", pid)); err == nil {
			t.Errorf("process %d is left", pid)
		}
	}
	// Only the spare guest stays.
	sandboxtest.Eventually(t, "the guest is gone", func() bool { return len(children(os.Getpid())) <= 1 })
}

func descendants(parent int) (pids []int) {
	for _, child := range children(parent) {
		pids = append(append(pids, child), descendants(child)...)
	}
	return pids
}

func children(parent int) (pids []int) {
	names, _ := filepath.Glob("/proc/[0-9]*/status") // the pattern is well formed
	for _, name := range names {
		if status, _ := os.ReadFile(name); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", parent)) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(name)))
			pids = append(pids, pid)
		}
	}
	return pids
}
