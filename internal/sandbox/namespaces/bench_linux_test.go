package namespaces

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"albert/internal/layer"
	"albert/internal/sandbox/sandboxtest"
	"albert/internal/workspace"
)

// BenchmarkCall times a whole trivial call, mounts included. "ready" leaves the
// spare guest time to start, as a model's reply does; "back-to-back" does not.
func BenchmarkCall(b *testing.B) {
	for _, files := range []int{10, 50_000} {
		b.Run(fmt.Sprintf("%d files", files), func(b *testing.B) { benchmarkCall(b, files) })
	}
}

func benchmarkCall(b *testing.B, files int) {
	opened, spec := open(b)
	fill(b, spec.Mounts.Dir, files)
	tree, err := workspace.Open(layer.Map{Workspaces: spec.Mounts.Workspaces, System: spec.Mounts.System})
	must(b, err)
	defer tree.Close()
	trivial := func(b *testing.B) {
		spec.Mounts, err = tree.View().Mounts()
		must(b, err)
		_, err = sandboxtest.Call(b.Context(), opened, spec, "/bin/true")
		must(b, err)
	}
	trivial(b)
	b.Run("ready", func(b *testing.B) {
		var times []time.Duration
		for b.Loop() {
			b.StopTimer()
			<-opened.(*backend).spare.prepared
			b.StartTimer()
			start := time.Now()
			trivial(b)
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)/2]), "median-ns/op")
	})
	b.Run("back-to-back", func(b *testing.B) {
		before := processorTime(b)
		for b.Loop() {
			trivial(b)
		}
		b.ReportMetric(float64(processorTime(b)-before)/float64(b.N), "cpu-ns/op")
	})
}

// processorTime includes the guests, and so all the work done in the background.
func processorTime(b *testing.B) (nanoseconds int64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		must(b, syscall.Getrusage(who, &usage))
		nanoseconds += usage.Utime.Nano() + usage.Stime.Nano()
	}
	return nanoseconds
}

// BenchmarkUnsandboxed is the floor under BenchmarkCall.
func BenchmarkUnsandboxed(b *testing.B) {
	for b.Loop() {
		must(b, exec.CommandContext(b.Context(), "/bin/true").Run())
	}
}

func fill(b *testing.B, root string, files int) {
	for i := range files {
		dir := fmt.Sprintf("%s/%d/%d", root, i/1000, i/10)
		must(b, os.MkdirAll(dir, 0o755))
		must(b, os.WriteFile(fmt.Sprintf("%s/%d.txt", dir, i), nil, 0o644))
	}
}
