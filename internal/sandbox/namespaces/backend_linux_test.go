package namespaces

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"albert/internal/sandbox"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/workspace"
)

func TestKilledHostTakesItsSandboxesAlong(t *testing.T) {
	if marker := os.Getenv(childVariable); marker != "" {
		backend, spec := open(t)
		_, err := sandboxtest.Call(t.Context(), backend, spec, "/bin/sh", "-c", "setsid sleep "+marker+" & kill -STOP 1; sleep "+marker)
		t.Fatal("the command ended: ", err)
	}
	marker := sandboxtest.Marker()
	host := again(t, marker, nil)
	must(t, host.Start())
	sandboxtest.Eventually(t, "the command runs", func() bool { return sandboxtest.Running(marker) == 2 })
	must(t, host.Process.Kill())
	_ = host.Wait()
	sandboxtest.Eventually(t, "the command is gone", func() bool { return sandboxtest.Running(marker) == 0 })
}

// The watchdog only samples, so the kernel must hold a ceiling of its own.
func TestForkBurstMeetsACeiling(t *testing.T) {
	backend, spec := open(t)
	spec.Limits.Processes = 40
	output, err := sandboxtest.Call(t.Context(), backend, spec, "/bin/sh", "-c",
		`grep 'Max processes' /proc/self/limits | tr -dc '0-9 '; cat /proc/sys/kernel/pid_max`)
	must(t, err)
	fields := strings.Fields(output)
	if fields[0] != "96" || fields[1] != "96" {
		t.Errorf("RLIMIT_NPROC is %v", fields[:2])
	}
	machine, err := os.ReadFile("/proc/sys/kernel/pid_max")
	must(t, err)
	if size, _ := strconv.Atoi(strings.TrimSpace(string(machine))); size <= 396 {
		t.Errorf("the machine's pid_max became %d", size)
	}
}

func TestNothingLeaks(t *testing.T) {
	descriptors := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		must(t, err)
		return len(entries)
	}
	round := func() {
		backend, spec := open(t)
		for range 5 {
			_, err := sandboxtest.Call(t.Context(), backend, spec, "/bin/sh", "-c", "mkdir d; echo x >d/f")
			must(t, err)
		}
		must(t, backend.Close())
		if _, err := backend.Create(t.Context(), spec); !errors.Is(err, sandbox.ErrClosed) {
			t.Errorf("after Close, Create returned %v", err)
		}
	}
	round()
	before := descriptors()
	round()
	if after := descriptors(); after > before {
		t.Errorf("%d descriptors became %d", before, after)
	}
	if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
		t.Errorf("a child is left: %d, %v", pid, err)
	}
}

func TestDeadSpareIsReplaced(t *testing.T) {
	opened, spec := open(t)
	_, err := sandboxtest.Call(t.Context(), opened, spec, "/bin/true")
	must(t, err)
	spare := opened.(*backend).spare
	<-spare.prepared
	must(t, spare.conn.Close())
	<-spare.gone
	_, err = sandboxtest.Call(t.Context(), opened, spec, "/bin/true")
	must(t, err)
}

func TestAnUnusedSpareEnds(t *testing.T) {
	opened, spec := open(t)
	opened.(*backend).spareLife = time.Millisecond
	for range 2 {
		_, err := sandboxtest.Call(t.Context(), opened, spec, "/bin/true")
		must(t, err)
		<-opened.(*backend).spare.gone
	}
}

func TestWithoutNamespacesNothingRuns(t *testing.T) {
	if !inOwnNamespaces(t) {
		return
	}
	// This limit belongs to the test's own user namespace.
	must(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
	backend, spec := open(t)
	_, err := sandboxtest.Call(t.Context(), backend, spec, "/bin/touch", "ran")
	for _, err := range []error{err, sandbox.Probe(t.Context(), backend)} {
		if !errors.Is(err, sandbox.ErrUnavailable) || !strings.Contains(err.Error(), "`") {
			t.Errorf("got %v, want ErrUnavailable and a command that fixes it", err)
		}
	}
	if _, err := os.Stat(spec.Mounts.Dir + "/ran"); err == nil {
		t.Error("the command ran on the host")
	}
}

func TestFolderWithAMountInside(t *testing.T) {
	if !inOwnNamespaces(t) {
		return
	}
	backend, spec := open(t)
	docs := t.TempDir()
	must(t, os.Mkdir(docs+"/disk", 0o755))
	must(t, syscall.Mount("tmpfs", docs+"/disk", "tmpfs", 0, ""))
	defer func() { must(t, syscall.Unmount(docs+"/disk", syscall.MNT_DETACH)) }()
	for _, name := range []string{"/a", "/.env", "/disk/b", "/disk/.env"} {
		must(t, os.WriteFile(docs+name, nil, 0o644))
	}
	must(t, syscall.Mkfifo(docs+"/pipe", 0o644))
	spec.Mounts.References = []string{docs}
	spec.Mounts.Masks = []workspace.Mask{{Path: docs + "/.env"}, {Path: docs + "/disk/.env"}}
	output, err := sandboxtest.Call(t.Context(), backend, spec, "/bin/sh", "-c", `cd "$0"; find . -writable -o -print | sort | xargs`, docs)
	if want := ". ./a ./disk ./disk/b"; err != nil || output != want {
		t.Errorf("as a reference: got %q, %v; want %q", output, err, want)
	}
	must(t, sandbox.CheckMounts(t.Context(), backend, spec.Mounts))

	spec.Mounts.References, spec.Mounts.Workspaces = nil, append(spec.Mounts.Workspaces, docs)
	if _, err := backend.Create(t.Context(), spec); err == nil || !strings.Contains(err.Error(), docs+"/disk") {
		t.Errorf("as a workspace: got %v, want an error that names the mount", err)
	}
}

func TestUncleanPathsAreRefused(t *testing.T) {
	backend, spec := open(t)
	for _, name := range []string{"/", "relative", "/tmp/../etc", ""} {
		spec.Mounts.References = []string{name}
		if _, err := backend.Create(t.Context(), spec); err == nil {
			t.Errorf("%q was mounted", name)
		}
	}
}

func TestUnavailableNamesTheFix(t *testing.T) {
	for want, machine := range map[string]fstest.MapFS{
		"sudo albert doctor --fix-sandbox": {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": {Data: []byte("1\n")}},
		"unprivileged_userns_clone=1":      {"proc/sys/kernel/unprivileged_userns_clone": {Data: []byte("0\n")}},
		"max_user_namespaces=":             {"proc/sys/user/max_user_namespaces": {Data: []byte("0\n")}},
		"--security-opt":                   {".dockerenv": {}},
		"Linux 5.12":                       {},
	} {
		if err := unavailable(machine, fs.ErrPermission); !errors.Is(err, sandbox.ErrUnavailable) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAppArmorProfile(t *testing.T) {
	profile := AppArmorProfile("/opt/my \"a\"/*{x}\n/albert")
	if want := `profile albert "/opt/my \"a\"/\*\{x\}\012/albert" flags=(unconfined) {` + "\n  userns,"; !strings.Contains(profile, want) {
		t.Errorf("got:\n%s\nwant it to hold:\n%s", profile, want)
	}
	if _, err := os.Stat("/etc/apparmor.d/abi/4.0"); err != nil {
		t.Skip("AppArmor 4 is not installed, so its parser did not read the profile")
	}
	parser := exec.CommandContext(t.Context(), "/sbin/apparmor_parser", "--skip-kernel-load", "--skip-cache")
	parser.Stdin = strings.NewReader(profile)
	if output, err := parser.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestSpareSeesLaterChanges(t *testing.T) {
	opened, spec := open(t)
	kit := t.TempDir() + "/kit"
	spec.Mounts.System = append(spec.Mounts.System, kit)
	for i, removed := range []string{kit, kit + "/lib/version", kit + "/lib", kit} {
		must(t, os.RemoveAll(removed))
		must(t, os.MkdirAll(kit+"/lib", 0o755))
		must(t, os.WriteFile(kit+"/lib/version", []byte(strconv.Itoa(i)), 0o644))
		if got, err := sandboxtest.Call(t.Context(), opened, spec, "/bin/cat", kit+"/lib/version"); got != strconv.Itoa(i) {
			t.Errorf("after %s was replaced: got %q, %v", removed, got, err)
		}
		<-opened.(*backend).spare.prepared
	}
}
