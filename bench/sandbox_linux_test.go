package bench

import (
	"bufio"
	_ "embed"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "albert/internal/alberttest"
	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/sandbox/gvisor"
	"albert/internal/sandbox/namespaces"
	"albert/internal/sandbox/vm"
	"albert/internal/sandbox/vm/firecracker"
	"albert/internal/sandbox/vm/image/imagetest"
	"albert/internal/sandbox/vm/qemu"
	"albert/internal/workspace"
)

var (
	sandboxRuntime = flag.String("sandbox-runtime", "", "the folder of the npm package @anthropic-ai/sandbox-runtime, to compare with")
	pause          = flag.Duration("pause", time.Second, "how long a sandbox rests before each paced call; it is not counted")
)

//go:embed testdata/sandbox-runtime.mjs
var sandboxRuntimeDriver string

// A contender runs `bash -c true` in a fresh sandbox, and says how long that took.
type contender func(b *testing.B) time.Duration

// BenchmarkSandbox gives the median cost of a trivial call on each back end.
// Paced calls leave time to get the next sandbox ready, as a model's reply does.
// With -sandbox-runtime, x-faster is that peer's cost over the back end's, and
// x-less-added is the same after taking off what the command costs with no sandbox.
func BenchmarkSandbox(b *testing.B) {
	files := &Albert{T: b, Work: b.TempDir()}
	for n := range 10 {
		files.Write(fileName(n, 10), fileContent)
	}
	var bare, peer map[string]time.Duration
	b.Run("none", func(b *testing.B) { bare = measure(b, unsandboxedCall, nil, nil) })
	b.Run("sandbox-runtime", func(b *testing.B) { peer = measure(b, startSandboxRuntime(b, files.Work), nil, nil) })
	for _, c := range []struct {
		name, needs string
		open        func(b *testing.B, home, value string) sandbox.Backend
	}{
		{"namespaces", "", func(_ *testing.B, home, _ string) sandbox.Backend { return namespaces.New(home) }},
		{"gvisor", "ALBERT_TEST_RUNSC", func(_ *testing.B, home, runsc string) sandbox.Backend { return gvisor.New(home, runsc) }},
		{"qemu-emulated", "ALBERT_TEST_IMAGE", func(b *testing.B, home, _ string) sandbox.Backend {
			return vm.New(home, qemu.New(qemu.Options{StateDir: home, Image: imagetest.Image(b), Emulate: true}))
		}},
		{"firecracker", "ALBERT_TEST_FIRECRACKER", func(b *testing.B, home, program string) sandbox.Backend {
			return vm.New(home, firecracker.New(firecracker.Options{Program: program, StateDir: home, Image: imagetest.Image(b)}))
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			if c.needs != "" && os.Getenv(c.needs) == "" {
				b.Skip("set " + c.needs + "; see docs/sandbox.md")
			}
			home, err := os.MkdirTemp("", "home") // short enough for a socket's path
			Must(b, err)
			defer os.RemoveAll(home)
			backend := c.open(b, home, os.Getenv(c.needs))
			defer backend.Close()
			measure(b, trivialCall(b, backend, files.Work), bare, peer)
		})
	}
}

func measure(b *testing.B, call contender, bare, peer map[string]time.Duration) map[string]time.Duration {
	call(b) // the first may boot a machine, or compile the peer's code
	medians := map[string]time.Duration{}
	for _, pace := range []struct {
		name string
		rest time.Duration
	}{{"paced", *pause}, {"back-to-back", 0}} {
		b.Run(pace.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				time.Sleep(pace.rest)
				times = append(times, call(b))
			}
			reportMedian(b, times, "ms/call")
			slices.Sort(times)
			medians[pace.name] = times[len(times)/2]
			if theirs, measured := peer[pace.name]; measured {
				b.ReportMetric(float64(theirs)/float64(medians[pace.name]), "x-faster")
				b.ReportMetric(float64(theirs-bare[pace.name])/float64(medians[pace.name]-bare[pace.name]), "x-less-added")
			}
		})
	}
	return medians
}

func unsandboxedCall(b *testing.B) time.Duration {
	command := exec.Command("/bin/bash", "-c", "true")
	command.Env = sandbox.Environment("/", nil, nil)
	began := time.Now()
	Must(b, command.Run())
	return time.Since(began)
}

// trivialCall does all that the shell tool does: list the mounts, create, run, copy out and destroy.
func trivialCall(b *testing.B, backend sandbox.Backend, work string) contender {
	tree, err := workspace.Open(layer.Map{Workspaces: []string{work}, System: sandbox.SystemRoots()})
	Must(b, err)
	b.Cleanup(func() { _ = tree.Close() })
	return func(b *testing.B) time.Duration {
		began := time.Now()
		mounts, err := tree.View().Mounts()
		Must(b, err)
		box, err := backend.Create(b.Context(), sandbox.Spec{Mounts: mounts})
		Must(b, err)
		exit, err := box.Execute(b.Context(), sandbox.Command{Argv: []string{"/bin/bash", "-c", "true"}})
		if err != nil || exit.Code != 0 {
			b.Fatalf("status %d, error %v", exit.Code, err)
		}
		_, err = box.CopyOut()
		Must(b, err)
		Must(b, box.Destroy())
		return time.Since(began)
	}
}

// startSandboxRuntime uses the peer as a library, its fastest form. It times
// its own calls, so neither Node's start nor the pipe to it is counted.
func startSandboxRuntime(b *testing.B, work string) contender {
	if *sandboxRuntime == "" {
		b.Skip("give -sandbox-runtime the package's folder")
	}
	if interfaces, _ := net.Interfaces(); len(interfaces) != 1 {
		b.Skip("a peer runs only in a network namespace with loopback alone; see docs/performance.md")
	}
	entry, err := filepath.Abs(filepath.Join(*sandboxRuntime, "dist", "index.js"))
	Must(b, err)
	node := exec.Command("node", "--input-type=module", "--eval", sandboxRuntimeDriver, entry)
	node.Dir, node.Env, node.Stderr = work, []string{"HOME=" + b.TempDir(), "PATH=" + os.Getenv("PATH")}, os.Stderr
	requests, err := node.StdinPipe()
	Must(b, err)
	output, err := node.StdoutPipe()
	Must(b, err)
	Must(b, node.Start())
	b.Cleanup(func() {
		_ = requests.Close()
		Must(b, node.Wait())
	})
	answers := bufio.NewReader(output)
	return func(b *testing.B) time.Duration {
		_, err := fmt.Fprintln(requests, "true")
		Must(b, err)
		answer, err := answers.ReadString('\n')
		Must(b, err)
		took, err := time.ParseDuration(strings.TrimSpace(answer))
		Must(b, err)
		return took
	}
}
