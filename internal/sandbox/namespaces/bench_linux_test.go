package namespaces

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"albert/internal/layer"
	"albert/internal/workspace"
)

// BenchmarkCall times a whole trivial call, mounts included. "ready" leaves the
// spare guest time to start, as a model's reply does; "back-to-back" does not.
func BenchmarkCall(b *testing.B) {
	for _, files := range []int{10, 50_000} {
		opened, spec := open(b)
		fill(b, spec.Mounts.Dir, files)
		tree, err := workspace.Open(layer.Map{Workspaces: spec.Mounts.Workspaces, System: spec.Mounts.System})
		must(b, err)
		trivial := func(b *testing.B) {
			spec.Mounts, err = tree.View().Mounts()
			must(b, err)
			_, err = call(b.Context(), opened, spec, "/bin/true")
			must(b, err)
		}
		trivial(b)
		b.Run(fmt.Sprintf("ready/%d files", files), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				<-opened.(*backend).spare.prepared
				b.StartTimer()
				trivial(b)
			}
		})
		b.Run(fmt.Sprintf("back-to-back/%d files", files), func(b *testing.B) {
			for b.Loop() {
				trivial(b)
			}
		})
		must(b, tree.Close())
	}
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
